/* What a report says of the boundaries that are not closed. */
#pragma once

#include "orchestrator/report/lineup.h"

/* For the opening: what each guest can do, and how to stop that. False if no boundary was probed.
 */
bool breaches_sum_up(struct lineup *lineup, struct page *page);
/* A section with each in full; nothing if there is none. */
void breaches_explain(struct lineup *lineup, struct page *page);
