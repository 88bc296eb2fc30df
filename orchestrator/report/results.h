/* A run's findings and verdicts, read back from the ledger to be shown. */
#pragma once

#include "orchestrator/axes/axes.h"

/* Starts zeroed; free it with AUTO(results_free). */
struct results {
	struct arena arena;
	struct strs targets;  /* and products, in the run's order */
	struct map findings;  /* by target, in the order of their axes' and probes' names */
	struct rows verdicts; /* id, target, question, verdict and because, in the order of the
				 matrix */
};

int results_load(struct results *results, const struct lab *lab, int64_t run, struct err *err);
void results_free(struct results *results);
/* Never NULL. */
const struct findings *results_of(const struct results *results, const char *target);
