/* Where one point in an engine's history stands to one span of a record. */
#pragma once

#include "pins/model/timeline.h"

/* In this order, so that "and" is the lesser of two answers and "or" the greater. */
enum answer {
	NO,
	MAYBE,
	YES,
};

static inline enum answer answer_and(enum answer a, enum answer b)
{
	return a < b ? a : b;
}

static inline enum answer answer_or(enum answer a, enum answer b)
{
	return a > b ? a : b;
}

static inline enum answer answer_not(enum answer answer)
{
	return (enum answer)(YES - answer);
}

/* A pin that has a version. */
struct point {
	const struct upstream *upstream;
	const struct pin_event *pin;
	const struct release *release; /* NULL if that version has no tag */
};

struct point point_of(const struct upstream *upstream, const struct pin_event *pin);

/* Whether the point has a commit among its ancestors; with `strictly`, other than as itself. */
enum answer point_holds(const struct point *point, const char *commit, bool strictly);
bool commit_is(const struct commit_id *a, const struct commit_id *b);

/* By the rules of the OSV schema, and of Go for a module. The span is one of the record's. */
enum answer span_holds(const struct record *record, const struct point *point,
		       const struct span *span);
/* Whether the point is past an end of the span. */
enum answer span_is_behind(const struct record *record, const struct point *point,
			   const struct span *span);
/* A bug can come back, and then the commit that first fixed it does not end the second span. */
enum answer span_ends_at(const struct record *record, const struct upstream *upstream,
			 const struct span *span, const char *bound, bool is_last);
/* As strcmp, for the point's version and a bound of the span. */
int span_compare(const struct point *point, const struct span *span, const char *bound);
