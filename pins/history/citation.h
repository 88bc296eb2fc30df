/* A target's citations, held against its product's source. */
#pragma once

#include "ledger/lab.h"
#include "pins/set/set.h"

struct citation_check {
	const struct target *target;
	const struct citation *citation;
	const char *state; /* "confirmed", "contradicted" or "unchecked" */
	const char *reason;
};

struct citation_checks {
	struct citation_check *at;
	size_t len, cap;
};

/* Appends a check for each, and fetches the source if it can. It fails only when interrupted. */
int citations_check(struct arena *arena, const struct lab *lab, const struct set *set,
		    const struct target *target, struct citation_checks *checks, struct err *err);
