/* Where a report's runs come from: who made and signed each, and on which machine. */
#pragma once

#include "orchestrator/report/lineup.h"

/* Who signed a run, and whether this lab trusts them. NULL for one that was made in this lab. */
const char *origin_notice(struct lineup *lineup, const struct lineup_run *run);
/* One column for each run. */
struct page_cells origin_grid(struct lineup *lineup);
