/* What a change of flags did to a target: its boundaries, its command line and its programs. */
#pragma once

#include "ledger/lab.h"

/* What one list has and the other lacks. */
struct delta {
	struct strs added, removed;
};

struct boundary_change {
	const char *probe;
	const char *change;  /* "opened", "closed", "changed", "judged" or "unjudged" */
	const char *a, *b;   /* its outcomes */
	const char *ability; /* what the guest can do if it is open */
	const char *reason;  /* of the second finding; may be NULL */
	struct delta items;
};

/* Each side is a version and the start of a hash, or NULL if that run has no such program. */
struct program_change {
	const char *name, *a, *b;
};

struct target_change {
	const char *a, *b;   /* its names */
	bool has_boundaries; /* in both runs */
	VEC(struct boundary_change) boundaries;
	struct strs unjudged;	      /* the boundaries that neither run could judge */
	struct strs words_a, words_b; /* its command lines; empty unless they differ */
	struct delta options;	      /* each an option with its arguments */
	VEC(struct program_change) programs;
};

struct changes {
	int64_t a, b;
	const char *name_a, *name_b; /* of a target that the runs name differently; else NULL */
	VEC(struct target_change) targets; /* those that changed */
};

int changes_find(struct arena *arena, const struct lab *lab, int64_t a, int64_t b,
		 struct changes *changes, struct err *err);
