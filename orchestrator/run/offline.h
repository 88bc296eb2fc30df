/* The offline part of a run: the axes that need only the lock, for products and targets alike. */
#pragma once

#include "orchestrator/plan/plan.h"

/* Adds a row for each product and target, and its findings on the plan's offline axes. */
int offline_write(const struct plan *plan, const struct lock *lock, const struct lag *lag,
		  struct entry *entry, struct err *err);
