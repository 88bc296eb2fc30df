/* A set of an engine's releases, as stretches of their indexes. History makes few of them. */
#pragma once

#include <stdbool.h>

#include "base/mem.h"

struct stretch {
	size_t first, last;
};

/* In rising order, with a gap between any two. */
struct stretches {
	struct stretch *at;
	size_t len;
};

/* The result may share its items with either. */
struct stretches stretches_union(struct arena *arena, struct stretches a, struct stretches b);
/* The same, with one stretch. */
struct stretches stretches_with(struct arena *arena, struct stretches set, struct stretch more);
/* `around` gets the stretch that holds the index, or else the gap that does. */
bool stretches_have(const struct stretches *set, size_t index, struct stretch *around);
