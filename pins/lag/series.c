#include "pins/lag/series.h"

/* A node of the tree, and the points below it. Its halves follow it, each with all its nodes. */
struct part {
	size_t node, first, end;
};

static struct part lower_half(struct part part)
{
	return (struct part){ part.node + 1, part.first, (part.first + part.end) / 2 };
}

static struct part upper_half(struct part part)
{
	size_t middle = lower_half(part).end;

	return (struct part){ part.node + 2 * (middle - part.first), middle, part.end };
}

static void fill_hulls(struct series *series, struct part part)
{
	struct scope *hull = &series->hulls[part.node];
	const struct scope *a, *b;

	if (part.end - part.first == 1) {
		for (enum trait t = 0; t < TRAIT_COUNT; t++)
			hull->low[t] = hull->high[t] = series->points[part.first].traits[t];
		return;
	}
	fill_hulls(series, lower_half(part));
	fill_hulls(series, upper_half(part));
	a = &series->hulls[lower_half(part).node];
	b = &series->hulls[upper_half(part).node];
	for (enum trait t = 0; t < TRAIT_COUNT; t++) {
		hull->low[t] = a->low[t] < b->low[t] ? a->low[t] : b->low[t];
		hull->high[t] = a->high[t] > b->high[t] ? a->high[t] : b->high[t];
	}
}

struct series series_new(struct arena *arena, size_t len)
{
	return (struct series){ arena_alloc(arena, len * sizeof(struct point)), len,
				arena_alloc(arena, 2 * len * sizeof(struct scope)) };
}

void series_index(struct series *series)
{
	if (series->len > 0)
		fill_hulls(series, (struct part){ .end = series->len });
}

struct point series_point(const struct series *series, size_t index, struct scope *scope)
{
	struct point point = series->points[index];

	point_open_scope(&point, scope);
	return point;
}

static bool is_within(const struct scope *inner, const struct scope *outer)
{
	for (enum trait t = 0; t < TRAIT_COUNT; t++) {
		if (inner->low[t] < outer->low[t] || inner->high[t] > outer->high[t])
			return false;
	}
	return true;
}

/* The end of the part if there is none in it. */
static size_t first_outside(const struct series *series, struct part part, size_t from,
			    const struct scope *scope)
{
	size_t found;

	if (part.end <= from || is_within(&series->hulls[part.node], scope))
		return part.end;
	if (part.end - part.first == 1)
		return part.first;
	found = first_outside(series, lower_half(part), from, scope);
	return found < lower_half(part).end ? found
					    : first_outside(series, upper_half(part), from, scope);
}

size_t series_run_end(const struct series *series, size_t index, const struct scope *scope)
{
	return first_outside(series, (struct part){ .end = series->len }, index + 1, scope);
}
