/* The sections of a report that show findings and verdicts. Each axis says how its own look. */
#pragma once

#include "orchestrator/report/lineup.h"

/* The questions on which some verdict is not "unmeasured". The rest are not shown. */
struct strs findings_questions(struct lineup *lineup);
/* id, target, question, verdict and because. */
struct rows findings_verdicts(struct lineup *lineup);
struct page_cells findings_matrix(struct lineup *lineup, const struct rows *verdicts);
/* Without the subjects to which the axis does not apply; and empty if nothing was judged. */
struct page_cells findings_grid(struct lineup *lineup, const struct axis *axis);
/* What was not measured, and why. */
struct rows findings_gaps(struct lineup *lineup);
/* Every finding, with the rows of the table "detail" that it sums up. */
int findings_evidence(struct lineup *lineup, struct rows *rows, struct err *err);
