/* A list of points, walked in runs that get the same judgement. */
#pragma once

#include "pins/lag/point.h"

struct series {
	struct point *points;
	size_t len;
	struct scope *hulls; /* a binary tree: the least scope that holds each part of the list */
};

/* The caller fills `points`, and then calls series_index(). */
struct series series_new(struct arena *arena, size_t len);
void series_index(struct series *series);
/* One of its points, with `scope` opened for it. */
struct point series_point(const struct series *series, size_t index, struct scope *scope);
/* The first point after `index` that is outside the scope; the length if there is none. */
size_t series_run_end(const struct series *series, size_t index, const struct scope *scope);
