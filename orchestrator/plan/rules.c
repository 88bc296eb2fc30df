#include "orchestrator/plan/rules.h"

#include <inttypes.h>

#include "orchestrator/axes/axes.h"

const char *rules_probes(struct arena *arena, const char *axis_list)
{
	struct strs chosen = text_split(arena, axis_list, " "), names = { 0 };

	AXES_EACH(axis) {
		struct strs probes = axis_probes(arena, *axis);

		for (size_t i = 0; strs_has(&chosen, (*axis)->name) && i < probes.len; i++)
			strs_add(arena, &names,
				 arena_printf(arena, "%s:%s", (*axis)->name, probes.at[i]));
	}
	strs_sort(&names);
	return strs_join(arena, &names, " ");
}

/* Format 1 recorded none. */
static int64_t version_of(const struct rows *run)
{
	return rows_text(run, run->at, "rules") ? rows_integer(run, run->at, "rules") : 1;
}

bool rules_are_current(const struct rows *run)
{
	return version_of(run) == RULES_VERSION;
}

const char *rules_notice(struct arena *arena, const struct rows *run)
{
	struct strs had = text_split(arena, rows_text(run, run->at, "probes"), " ");
	struct strs all =
		text_split(arena, rules_probes(arena, rows_text(run, run->at, "axes")), " ");
	struct strs lacked = { 0 };

	if (!rules_are_current(run))
		return arena_printf(arena,
				    "not judged again: made under rules %" PRId64
				    ", and this pinlab has rules %d",
				    version_of(run), RULES_VERSION);
	VEC_EACH(probe, &all) {
		if (!strs_has(&had, *probe))
			strs_add(arena, &lacked, *probe);
	}
	if (lacked.len == 0)
		return NULL;
	return arena_printf(arena, "made without the probe%s %s", text_plural(lacked.len),
			    strs_join(arena, &lacked, ", "));
}

int rules_add_notice(struct arena *arena, const struct lab *lab, int64_t run, struct strs *notices,
		     struct err *err)
{
	const char *notice;
	struct rows header;

	if (db_select(lab->db, arena, "run.header", PARAMS(value_integer(run)), &header, err) < 0)
		return -1;
	if ((notice = rules_notice(arena, &header)))
		strs_add(arena, notices, arena_printf(arena, "run %" PRId64 " is %s", run, notice));
	return 0;
}
