/*
 * What follows from a run's own rows: its qualification, and the verdicts on its claims. Their
 * queries see a ledger that holds this run alone, so they give the same answer in any lab.
 */
#pragma once

#include "pins/lock/lock.h"

/* Tries the set's queries, so that a mistake in one is found before anything is measured. */
int verdicts_check(const struct set *set, const struct settings *settings, struct err *err);
/* Works out the tables "figure", "verdict" and "claim" from the other tables of a complete run. */
int verdicts_derive(struct arena *arena, const struct lock *lock, const struct settings *settings,
		    const struct tables *run, struct tables *verdicts, struct err *err);
/* Adds them to the open entry that holds the run. */
int verdicts_write(const struct lock *lock, struct entry *entry, struct err *err);
