/* How far an engine's advisories can be relied on, for the axes that count them. */
#pragma once

#include "orchestrator/axes/axis.h"

/* Why they cannot be counted at all; or NULL. */
const char *coverage_lack(struct arena *arena, const struct engine_use *use);
/*
 * The days from `first` to the run's that were not searched, as clauses that each start with "; ".
 * `first` is NULL for all of time. "" if there are none.
 */
const char *coverage_gaps(struct arena *arena, const struct engine_use *use, const char *first);
