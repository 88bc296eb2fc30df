#include "orchestrator/axes/axes.h"

#define ALL_AXES(ROW) \
	ROW(boundary) \
	ROW(leakage)  \
	ROW(surface)  \
	ROW(stacking) \
	ROW(cves)     \
	ROW(cadence)  \
	ROW(fuzzing)

#define DECLARE(name) extern const struct axis axis_##name;
#define ADDRESS(name) &axis_##name,

ALL_AXES(DECLARE)
const struct axis *const axes[] = { ALL_AXES(ADDRESS) NULL };

/* Those that any axis may give. */
static const struct outcome *const common_outcomes =
	OUTCOMES({ "unmeasured", "unknown", "?" }, { "unknown", "unknown" },
		 { "no-signal", "unknown" }, { "not-applicable", "quiet", "n/a" });

const struct axis *axis_named(const char *name)
{
	AXES_EACH(axis) {
		if (text_equal((*axis)->name, name))
			return *axis;
	}
	return NULL;
}

static const struct outcome *find_outcome(const struct outcome *outcomes, const char *name)
{
	while (outcomes && outcomes->name && !text_equal(outcomes->name, name))
		outcomes++;
	return outcomes && outcomes->name ? outcomes : NULL;
}

const struct outcome *axes_outcome(const char *name)
{
	const struct outcome *found = find_outcome(common_outcomes, name);

	AXES_EACH(axis)
		found = found ? found : find_outcome((*axis)->outcomes, name);
	return found;
}

void axes_clean_up(const char *dir)
{
	AXES_EACH(axis) {
		for (const struct pass *const *pass = (*axis)->passes; *pass; pass++) {
			if ((*pass)->launch.clean_up)
				(*pass)->launch.clean_up(dir);
		}
	}
}

/* The list of a target, made at its first use. With no name, it is not kept. */
static void *list_of(struct arena *arena, struct map *targets, const char *target, size_t size)
{
	void *list = target ? map_get(targets, target) : NULL;

	if (list)
		return list;
	list = arena_alloc(arena, size);
	if (target)
		map_put(arena, targets, target, list);
	return list;
}

struct map findings_by_target(struct arena *arena, const struct rows *rows)
{
	struct map targets = { 0 };

	VEC_EACH(row, rows) {
		struct finding finding = finding_of_row(rows, row);
		struct findings *own = list_of(arena, &targets, finding.target, sizeof *own);

		*VEC_PUSH(arena, own) = finding;
	}
	return targets;
}

struct map details_by_target(struct arena *arena, const struct rows *rows)
{
	struct map targets = { 0 };

	VEC_EACH(row, rows) {
		struct detail detail = detail_of_row(rows, row);
		struct details *own = list_of(arena, &targets, detail.target, sizeof *own);

		*VEC_PUSH(arena, own) = detail;
	}
	return targets;
}
