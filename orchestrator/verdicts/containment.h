/*
 * The gate on a target's boundaries: which are not closed, what to do about each, and which of
 * them the user accepted. It reads only the ledger, so it serves any run. All its text may hold a
 * guest's or a user's words.
 */
#pragma once

#include "ledger/lab.h"

/* A boundary that is not closed. */
struct breach {
	const char *probe;
	const char *outcome, *value, *reason; /* the finding's; the last two may be NULL */
	bool is_open;			      /* else it could not be judged */
	bool is_allowed;
	struct strs accepted, refused; /* the value's items that allowances cover, and the rest */
	const char *why;	       /* it matters, in a sentence */
	const char *fix;	       /* a sentence, in which what to type stands in `backticks` */
};

/* What the user must know of a boundary although it is closed. */
struct containment_caveat {
	const char *probe, *value, *reason;
};

/* Starts zeroed; free it with AUTO(containment_free). */
struct containment {
	struct arena arena;
	bool is_judged;	     /* false if the run has no boundary findings for the target */
	const char *wrapper; /* in whose terms the fixes are, such as "bwrap"; NULL for general */
	VEC(struct breach) breaches; /* in the order of the axis, as are the next two */
	struct strs closed;
	VEC(struct containment_caveat) caveats;
	size_t findings, unjudged;   /* of the breaches that are not allowed */
	struct strs idle_allowances; /* those that match nothing, as PROBE or PROBE=PATH */
};

int containment_judge(struct containment *gate, const struct lab *lab, int64_t run,
		      const char *target, struct err *err);
/* Whether it was judged, and every boundary is closed or allowed. */
bool containment_passes(const struct containment *gate);
/* The verdict in a phrase that names what is open, and what could not be judged. */
const char *containment_describe(struct arena *arena, const struct containment *gate);
void containment_free(struct containment *gate);

/* "allowed", "fails" or "unknown". */
const char *breach_result(const struct breach *breach);
