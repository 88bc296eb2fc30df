/* The gate for CI: what is wrong with a set's products or cannot be judged, and which of that is
 * waived. */
#pragma once

#include "pins/lag/lag.h"
#include "pins/lock/lock.h"

enum problem_kind {
	PROBLEM_FINDING, /* a frozen pin or an open advisory */
	PROBLEM_UNKNOWN, /* a pin, an advisory or a source that cannot be judged */
	PROBLEM_STALE,
};

struct gate_problem {
	const char *product, *engine, *label; /* the last as in its dependency */
	const char *name, *detail;
	enum problem_kind kind;
	bool is_waived;
	size_t pin; /* the number, from 1, of the gate's pin that it is about; 0 for none */
};

/* A pin that was judged. */
struct gate_pin {
	const char *product, *engine, *label;
	const char *pin, *version;
	const char *path; /* NULL if it was read from no file */
	size_t line;
	const char *source;  /* the tree or commit that it was read from, in words */
	const char *move_to; /* a release's tag; NULL if it need not or cannot move */
	const char *advice;  /* the same in a sentence; or NULL */
};

/* Starts zeroed; free it with AUTO(gate_free). It points into the set, but not the lock or the lag.
 */
struct gate {
	struct arena arena;
	VEC(struct gate_pin) pins;
	VEC(struct gate_problem) problems;
	size_t findings, unjudged; /* of the problems that are not waived */
	struct strs idle_waivers;  /* those that match nothing, in words */
};

int gate_judge(struct gate *gate, const struct lock *lock, const struct lag *lag,
	       const struct settings *settings, struct err *err);
void gate_free(struct gate *gate);
