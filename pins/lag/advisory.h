/* An advisory: the records that are aliases of each other, and what they say together. */
#pragma once

#include "pins/history/timeline.h"

struct record_ref {
	const struct record *record;
};

struct advisory {
	const char *id; /* the CVE's, where there is one */
	struct strs names;
	const char *summary, *impact;
	const char *disclosed_on; /* the earliest of its records' days; NULL if none has one */
	VEC(struct record_ref) records;
	const struct release
		*fixed_in; /* the earliest release with the fix; NULL if none is known */
	const char
		*untagged_fix; /* the lowest fixed version that the lock has no tag for; or NULL */
};

struct advisories {
	struct advisory *at;
	size_t len, cap;
};

/* An engine's advisories, sorted by id. */
struct advisories advisories_of(struct arena *arena, const struct upstream *upstream);

struct judgement {
	enum verdict verdict;
	bool has_fix;	    /* it is clear by being past the bug, not by being before it */
	const char *reason; /* in words */
};

/* Records that cannot tell abstain. If the rest disagree, or there are none, the verdict is
 * unknown. */
struct judgement advisory_judge(struct arena *arena, const struct advisory *advisory,
				const struct upstream *upstream, const struct pin_event *pin);
