#include "orchestrator/verdicts/figures.h"

#include <stdlib.h>

#include "orchestrator/axes/axes.h"

static int write_figure(const struct axis *axis, const struct findings *findings,
			struct entry *entry, struct err *err)
{
	const struct figure *ranking = &axis->ranking;
	struct tally tally = axis_tally(axis, ranking, findings);
	int64_t figure;

	if (!ranking->title || !tally.is_measured)
		return 0;
	figure = tally.finding ? strtol(tally.finding->value, NULL, 10) : tally.count;
	return entry_add(entry, err, "run.add_figure", value_text(axis->name),
			 value_text(findings->at->target), value_text(ranking->title),
			 value_integer(figure),
			 value_integer(ranking->more_is_better && figure > 0 ? -figure : figure));
}

int figures_write(const struct tables *run, struct entry *entry, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct map findings = findings_by_target(&arena, tables_get(run, "finding"));
	struct strs targets = map_keys(&arena, &findings);

	VEC_EACH(target, &targets) {
		AXES_EACH(axis) {
			if (write_figure(*axis, map_get(&findings, *target), entry, err) < 0)
				return -1;
		}
	}
	return 0;
}
