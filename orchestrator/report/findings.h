/* The sections of a report that show findings and verdicts. Each axis says how its own look. */
#pragma once

#include "orchestrator/report/page.h"
#include "orchestrator/report/results.h"

struct page_cells findings_matrix(struct results *results);
struct page_cells findings_grid(struct results *results, const struct axis *axis);
/* What was not measured, and why. */
struct rows findings_gaps(struct results *results);
/* Every finding, with the rows of the table "detail" that it sums up. */
struct rows findings_evidence(struct results *results, const struct rows *details);
