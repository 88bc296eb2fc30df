/* The qualification matrix: four questions for each target, answered by rules that are data. */
#pragma once

#include "ledger/entry.h"
#include "pins/set/set.h"

/*
 * Adds the verdicts, by the shipped rules with the set's overrides. The entry's ledger holds only
 * its run, as run 1.
 */
int qualify_write(const struct set *set, const struct settings *settings, struct entry *entry,
		  struct err *err);
