/* A run as it is shown when it ends, read back from the ledger. */
#pragma once

#include "orchestrator/plan/plan.h"

/* The plan gives the order of targets and probes. */
/* It fits one screen, unless `is_verbose` adds a grid of every probe and each reason. */
int summary_text(const struct lab *lab, const struct plan *plan, int64_t run, bool is_verbose,
		 struct buf *out, struct err *err);
