/* Two runs side by side. db/statements/compare.sql says what is compared. */
#pragma once

#include "base/json.h"
#include "orchestrator/verify/changes.h"

/* Each list has the columns about, subject, item, a and b. */
struct comparison {
	int64_t a, b;
	struct changes changes; /* the gist; it decides nothing that the lists do not */
	struct strs notices;	/* of a run whose rules or probes are not today's */
	struct rows pins, results;
	struct rows volatiles; /* declared to vary, so they decide nothing */
	struct rows context;   /* what else changed, which may explain the rest */
	struct rows unshared;  /* what only one version of pinlab measures, which decides nothing */
	struct rows gaps;      /* run, target, axes, reason: what could not run */
};

int compare_runs(struct arena *arena, const struct lab *lab, int64_t a, int64_t b,
		 struct comparison *comparison, struct err *err);
/* "identical", "different", or "incomplete" if either run has a gap. */
const char *comparison_verdict(const struct comparison *comparison);
void comparison_text(const struct comparison *comparison, struct buf *out);
json_t *comparison_json(const struct comparison *comparison);
