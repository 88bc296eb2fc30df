#include "orchestrator/report/prose.h"

enum {
	MOST_NAMED = 6
};

const char *prose_whole_list(struct arena *arena, const struct strs *items)
{
	struct strs front = { 0 };

	if (items->len < 2)
		return items->len ? items->at[0] : "";
	for (size_t i = 0; i + 1 < items->len; i++)
		strs_add(arena, &front, items->at[i]);
	return arena_printf(arena, "%s and %s", strs_join(arena, &front, ", "),
			    items->at[front.len]);
}

const char *prose_list(struct arena *arena, const struct strs *items)
{
	struct strs named = { 0 };

	if (items->len <= MOST_NAMED)
		return prose_whole_list(arena, items);
	while (named.len + 1 < MOST_NAMED)
		strs_add(arena, &named, items->at[named.len]);
	strs_add(arena, &named, arena_printf(arena, "%zu more", items->len - named.len));
	return prose_whole_list(arena, &named);
}

const char *prose_count(struct arena *arena, size_t count, const char *one, const char *several)
{
	return arena_printf(arena, "%zu %s", count, count == 1 ? one : several);
}
