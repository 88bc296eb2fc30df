/* Making a run again from what was recorded of it, and from nothing else. */
#pragma once

#include "orchestrator/plan/plan.h"

/* Starts zeroed; free it with AUTO(rerun_free). */
struct rerun {
	struct arena arena;
	struct set set;
	struct lock lock;
	struct replay replay;
	struct plan plan;
	const char *stranger; /* a key that signed what would run, if the lab does not trust it */
};

/* Fills in the plan that the run had. */
int rerun_load(struct rerun *rerun, const struct lab *lab, int64_t run, struct err *err);
void rerun_free(struct rerun *rerun);
