#include "orchestrator/verdicts/allowance.h"

#include <string.h>

#include "orchestrator/axes/boundary.h"

#define ARROW " -> "

struct exposed exposed_parse(struct arena *arena, const char *item)
{
	const char *arrow = strstr(item, ARROW);

	if (!arrow)
		return (struct exposed){ item, item, item };
	return (struct exposed){ item, arena_copy(arena, item, (size_t)(arrow - item)),
				 arrow + strlen(ARROW) };
}

struct allowance allowance_parse(struct arena *arena, const char *recorded)
{
	size_t len = strcspn(recorded, "=");
	struct allowance allowance = { arena_copy(arena, recorded, len) };

	if (recorded[len]) {
		struct exposed item = exposed_parse(arena, recorded + len + 1);

		allowance.host = item.host;
		allowance.guest = item.guest == item.host ? NULL : item.guest;
	}
	return allowance;
}

static bool is_at_or_below(const char *path, const char *top)
{
	const char *rest = text_after(path, top);

	return rest && top[0] == '/' && (!rest[0] || rest[0] == '/' || text_ends_with(top, "/"));
}

bool allowance_covers(const struct allowance *allowance, const struct exposed *item)
{
	if (!allowance->host)
		return true;
	if (is_at_or_below(item->host, allowance->host) ||
	    text_equal(item->guest, allowance->guest))
		return true;
	/* These stand for things that have no name. */
	return text_equal(item->host, allowance->host) &&
	       text_index(WORDS(BOUNDARY_MORE, "?", "*"), item->host) < 0;
}
