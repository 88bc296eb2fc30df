/*
 * A point in an engine's history, and the questions that judging may ask about it.
 *
 * Each question also narrows the point's scope to the points that would give the same answer. What
 * is left at the end holds only points with the same judgement, so a long history needs few. Code
 * that decides anything by a point in another way must narrow the scope itself.
 */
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

/* All that a judgement can depend on, as numbers. */
enum trait {
	TRAIT_SHAPE,	  /* whether it has a version, and the other traits say all about that */
	TRAIT_PLACE,	  /* the index of its release */
	TRAIT_DATE,	  /* of its release */
	TRAIT_COUNTS,	  /* as in its release */
	TRAIT_IS_COMMIT,  /* it adds commits to its release */
	TRAIT_MODULE,	  /* what decides which Go module it is in */
	TRAIT_PRERELEASE, /* its date if it is one, and otherwise INT64_MAX */
	TRAIT_COUNT,
};

/* The points whose every trait lies within these bounds. */
struct scope {
	int64_t low[TRAIT_COUNT], high[TRAIT_COUNT];
};

struct point {
	const struct upstream *upstream;
	const struct pin_event *pin;
	const struct release *release; /* NULL if the pin has no version, or that has no tag */
	int64_t traits[TRAIT_COUNT];
	struct scope *scope; /* NULL if nobody asks */
};

struct point point_of(const struct upstream *upstream, const struct pin_event *pin);
/* The same, for a pin with a version whose release, or NULL, is known. */
struct point point_at(const struct upstream *upstream, const struct pin_event *pin,
		      const struct release *release);
/* Gives the point a scope that no question has narrowed yet. */
void point_open_scope(struct point *point, struct scope *scope);

/* Each narrows the scope: to the point's own value of a trait; to its side of `value`, which itself
 * counts as above; and to its side of a run of releases, or to its own if that is among them. */
void point_note_trait(const struct point *point, enum trait trait);
void point_note_side(const struct point *point, enum trait trait, int64_t value);
void point_note_run(const struct point *point, struct release_run run);

/* The rest is for a pin that has a version. */

bool point_is_prerelease(const struct point *point);
bool point_shares_branch(const struct point *point, const char *version);
/* Whether the point has a commit among its ancestors; with `strictly`, other than as itself. */
enum answer point_holds(const struct point *point, const char *commit, bool strictly);
/* Whether the point is among a commit's ancestors, other than as that commit. */
enum answer point_leads_to(const struct point *point, const char *commit);

/* And these for one that has a release. */

bool point_is_among(const struct point *point, const struct stretches *releases);
/* As strcmp, for the places of its release and of another. */
int point_compare_place(const struct point *point, const struct release *other);

bool commit_is(const struct commit_id *a, const struct commit_id *b);
