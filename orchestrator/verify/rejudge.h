/* Whether a run's findings follow from its evidence: each is worked out again, and nothing is run.
 */
#pragma once

#include "base/map.h"
#include "ledger/audit.h"
#include "ledger/entry.h"

/* What was derived from the last few locks, since many runs share one. Starts zeroed. */
struct rejudge {
	struct arena arena;
	struct derivation *recent;
	size_t derived;
};

/* An audit_judge, whose context is a struct rejudge. */
int rejudge_run(void *context, struct judging *judging, struct err *err);
/* Adds the pins of a stored lock to an entry, and keeps the lock open for the run that follows. */
int rejudge_record_pins(void *context, const struct lab *lab, const struct digest *pinset,
			struct entry *entry, struct err *err);
void rejudge_free(struct rejudge *rejudge);

/* Its half that needs only the lock and the run's other rows. */
int rejudge_offline(struct rejudge *rejudge, struct judging *judging, struct err *err);

/* Whether that half has the findings of an axis. */
bool rejudge_is_offline(const char *axis);

/* A result that today's rules do not give. */
struct disagreement {
	const char *complaint; /* what that means for a run that was made under them */
	const char *result, *recorded, *today;
};

/* Makes it an objection, or for a run of other rules a difference. */
void rejudge_disagree(struct judging *judging, const struct disagreement *disagreement);
