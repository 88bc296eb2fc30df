/* The offline axes: CVEs, cadence and fuzzing, for products and targets alike, from the lock alone.
 */
#pragma once

#include "orchestrator/plan/plan.h"
#include "pins/lag/lag.h"

/* Adds the run's subjects, and the findings of the plan's offline axes. Lag must be written
 * already.
 */
int offline_write(const struct plan *plan, const struct lock *lock, const struct lag *lag,
		  struct entry *entry, struct err *err);
