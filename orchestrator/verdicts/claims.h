/* Published figures, held against what a run measured. */
#pragma once

#include "ledger/entry.h"
#include "pins/set/set.h"

/* Tries each claim's query, and fails on a mistake in one. */
int claims_check(const struct set *set, const struct settings *settings, struct db *db,
		 struct err *err);
/* Measures each claim and adds its verdict. The entry's ledger holds only its run, as run 1. */
int claims_write(const struct set *set, const struct settings *settings, const char *as_of,
		 struct entry *entry, struct err *err);
