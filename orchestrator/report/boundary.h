/* A run of `measure` and its gate, for a terminal, as JSON and as SARIF. */
#pragma once

#include "orchestrator/plan/plan.h"
#include "orchestrator/verdicts/containment.h"

struct measured {
	const struct lab *lab;
	const struct plan *plan; /* of one target */
	const struct containment *gate;
	int64_t run;
	bool is_empty; /* the wrapper never ran the probe, which no allowance excuses */
};

/* It fits one screen, unless `is_verbose` adds every path and reason. */
int measured_text(const struct measured *measured, bool is_verbose, struct buf *out,
		  struct err *err);
/* All that run_json has, and the gate. NULL on failure. */
json_t *measured_json(const struct measured *measured, struct err *err);
int measured_save_sarif(const struct measured *measured, const char *path, struct err *err);
