/* What the opening of a report says of products' pins. */
#pragma once

#include "orchestrator/report/lineup.h"

/* Sets `has_pins` if any run has a product. */
int standings_sum_up(struct lineup *lineup, struct page *page, bool *has_pins, struct err *err);
