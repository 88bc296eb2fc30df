#include "pins/model/stretches.h"

#include <stdint.h>
#include <string.h>

static bool are_equal(struct stretches a, struct stretches b)
{
	return a.len == b.len && memcmp(a.at, b.at, a.len * sizeof *a.at) == 0;
}

struct stretches stretches_union(struct arena *arena, struct stretches a, struct stretches b)
{
	AUTO(arena_free) struct arena scratch = { 0 };
	struct stretches both = { 0 };

	if (a.len == 0 || b.len == 0)
		return a.len ? a : b;
	both.at = arena_alloc(&scratch, (a.len + b.len) * sizeof *both.at);
	for (size_t i = 0, j = 0; i < a.len || j < b.len;) {
		bool takes_a = j == b.len || (i < a.len && a.at[i].first < b.at[j].first);
		struct stretch next = takes_a ? a.at[i++] : b.at[j++];

		if (both.len == 0 || next.first > both.at[both.len - 1].last + 1)
			both.at[both.len++] = next;
		else if (next.last > both.at[both.len - 1].last)
			both.at[both.len - 1].last = next.last;
	}
	if (are_equal(both, a) || are_equal(both, b))
		return are_equal(both, a) ? a : b;
	both.at = (void *)arena_copy(arena, both.at, both.len * sizeof *both.at);
	return both;
}

struct stretches stretches_with(struct arena *arena, struct stretches set, struct stretch more)
{
	struct stretches one = { ARENA_NEW(arena, struct stretch), 1 };

	*one.at = more;
	return stretches_union(arena, set, one);
}

bool stretches_have(const struct stretches *set, size_t index, struct stretch *around)
{
	size_t low = 0;

	for (size_t high = set->len; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (set->at[middle].last < index)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < set->len && set->at[low].first <= index) {
		*around = set->at[low];
		return true;
	}
	around->first = low > 0 ? set->at[low - 1].last + 1 : 0;
	around->last = low < set->len ? set->at[low].first - 1 : INT64_MAX;
	return false;
}
