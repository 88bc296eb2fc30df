/* The runs that one report sets side by side, and the targets and products that are its columns. */
#pragma once

#include "orchestrator/report/glossary.h"
#include "orchestrator/report/results.h"
#include "orchestrator/verdicts/containment.h"

struct lineup_run {
	int64_t number;
	struct rows header; /* the one row of run.header */
	struct results results;
	struct map subjects; /* by name */
};

/* A target or a product of one run. */
struct subject {
	const struct lineup_run *run;
	const char *name, *kind; /* "target", "product" or "control" */
	const char *label;	 /* its name, with the run's number if another run has that name */
	const char *key;	 /* the same, as the start of a place to link to */
	const struct findings *findings;
	struct map verdicts;		/* its rows of the run's verdicts, by question */
	struct containment containment; /* not judged for a control, which is open by design */
};

/* Starts zeroed; free it with AUTO(lineup_free). */
struct lineup {
	struct arena arena;
	const struct lab *lab;
	struct glossary glossary;
	VEC(struct lineup_run) runs;
	VEC(struct subject) subjects;
};

int lineup_load(struct lineup *lineup, const struct lab *lab, const int64_t runs[], size_t count,
		struct err *err);
void lineup_free(struct lineup *lineup);

/* A column of a run's header; NULL for NULL. */
const char *lineup_fact(const struct lineup_run *run, const char *column);
/* The place to link to for a subject's finding. */
const char *lineup_place(struct lineup *lineup, const struct subject *subject, const char *axis,
			 const char *probe);
/* What a statement selects for one run. */
int lineup_select_run(struct lineup *lineup, const struct lineup_run *run, const char *statement,
		      struct rows *rows, struct err *err);
/* The same for all, as text. Equal rows become one; unless every run has every row, a second column
 * names the runs. */
int lineup_select(struct lineup *lineup, const char *statement, struct rows *rows, struct err *err);
