/* The rules by which this pinlab judges, as each run records them. */
#pragma once

#include "ledger/lab.h"

/*
 * Raise this in a release that could give another outcome or value from the same evidence. Wording
 * and new probes do not count. No older rule is kept: an older run is only held against today's.
 */
enum {
	RULES_VERSION = 2
};

/* "AXIS:PROBE" for each probe of those axes, with blanks between. */
const char *rules_probes(struct arena *arena, const char *axis_list);

/* Each takes the one row of a run, with its rules, probes and axes. */
bool rules_are_current(const struct rows *run);
/* What a reader must know of a run whose rules or probes are not today's; otherwise NULL. */
const char *rules_notice(struct arena *arena, const struct rows *run);
/* Adds that notice, if there is one, as a sentence about a run of the lab. */
int rules_add_notice(struct arena *arena, const struct lab *lab, int64_t run, struct strs *notices,
		     struct err *err);
