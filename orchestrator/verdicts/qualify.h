/* The qualification matrix: a few questions about each target, answered by rules that are data. */
#pragma once

#include "ledger/entry.h"
#include "ledger/tables.h"
#include "pins/set/set.h"

/* In the order in which they are shown. */
struct strs qualify_questions(struct arena *arena);
/* Adds a verdict on each question for each product and target. `entry` must hold `run` alone. */
int qualify_write(const struct set *set, const struct settings *settings, const struct tables *run,
		  struct entry *entry, struct err *err);
/* Whether the shipped rules have that word, in any case. */
bool qualify_mentions(const char *word);
