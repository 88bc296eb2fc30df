#include "orchestrator/rules.h"

#include "orchestrator/passes/pass.h"

const char *rules_probes(struct arena *arena, const char *axes)
{
	struct strs chosen = text_split(arena, axes, " "), names = { 0 };

	for (const struct pass *const *pass = passes; *pass; pass++) {
		if (!strs_has(&chosen, (*pass)->axis))
			continue;
		for (const char *const *probe = (*pass)->probes; probe && *probe; probe++)
			strs_add(arena, &names,
				 arena_printf(arena, "%s:%s", (*pass)->axis, *probe));
	}
	strs_sort(&names);
	return strs_join(arena, &names, " ");
}
