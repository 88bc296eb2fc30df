/* The live part of a run: from the lock to findings, on this host and in the lab VM. */
#pragma once

#include "orchestrator/vm/vm.h"

/* Starts zeroed but for its first five members; free it with AUTO(live_free) once the run is
 * sealed. */
struct live {
	const struct plan *plan;
	const struct lab *lab;
	const struct lock *lock;
	const struct host *host;
	struct run *run;

	struct launch_builder builder;
	struct vm vm;
};

/* A target that cannot be measured is no failure: its findings say why. */
int live_measure(struct live *live, struct err *err);
/* Whether no sandbox could be measured. The control counts only if it is all that there is. */
bool live_is_empty(const struct live *live);
void live_free(struct live *live);
