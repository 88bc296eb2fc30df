#include "orchestrator/report/findings.h"

enum {
	SHORT_HASH = 12
};

static const char *id_of(struct arena *arena, const struct finding *finding)
{
	return arena_printf(arena, "%s:%s:%s", finding->target, finding->axis, finding->probe);
}

struct page_cells findings_matrix(struct results *results)
{
	const struct rows *rows = &results->verdicts;
	struct page_cells cells = { 0 };

	VEC_EACH(row, rows)
		*VEC_PUSH(&results->arena, &cells) = (struct page_cell){
			rows_text(rows, row, "target"), rows_text(rows, row, "question"),
			rows_text(rows, row, "verdict"), rows_text(rows, row, "verdict"),
			rows_text(rows, row, "id")
		};
	return cells;
}

static const char *cell_text(struct arena *arena, const struct axis *axis,
			     const struct finding *finding)
{
	const char *own = axis->show_finding ? axis->show_finding(arena, finding) : NULL;

	if (own)
		return own;
	if (text_equal(finding->outcome, "counted"))
		return finding->value;
	return text_equal(finding->outcome, "not-applicable") ? "n/a" : finding->outcome;
}

struct page_cells findings_grid(struct results *results, const struct axis *axis)
{
	struct arena *arena = &results->arena;
	struct strs probes = axis_probes(arena, axis);
	struct page_cells cells = { 0 };

	VEC_EACH(target, &results->targets) {
		VEC_EACH(probe, &probes) {
			VEC_EACH(finding, results_of(results, *target)) {
				if (text_equal(finding->probe, *probe) &&
				    text_equal(finding->axis, axis->name))
					*VEC_PUSH(arena, &cells) =
						(struct page_cell){ *probe, *target,
								    finding->outcome,
								    cell_text(arena, axis, finding),
								    id_of(arena, finding) };
			}
		}
	}
	return cells;
}

static void add_gap(struct arena *arena, struct map *gaps, const char *why, const char *what)
{
	struct strs *list = map_get(gaps, why);

	if (!list)
		list = ARENA_NEW(arena, struct strs);
	map_put(arena, gaps, why, list);
	strs_add(arena, list, what);
}

/* A map from each reason to a list of probes or axes. */
static struct map gaps_of(struct arena *arena, const struct findings *findings)
{
	struct map gaps = { 0 };
	struct strs made = { 0 };

	VEC_EACH(finding, findings) {
		strs_add_unique(arena, &made, finding->axis);
		if (text_equal(finding->outcome, "unmeasured") && finding->reason)
			add_gap(arena, &gaps, finding->reason, finding->probe);
	}
	AXES_EACH(axis) {
		if (!strs_has(&made, (*axis)->name))
			add_gap(arena, &gaps, "this run did not make these passes", (*axis)->name);
	}
	return gaps;
}

struct rows findings_gaps(struct results *results)
{
	struct arena *arena = &results->arena;
	struct rows rows = { 0 };

	strs_add_all(arena, &rows.columns, WORDS("target", "what", "why"));
	VEC_EACH(target, &results->targets) {
		struct map gaps = gaps_of(arena, results_of(results, *target));
		struct strs reasons = map_keys(arena, &gaps);

		VEC_EACH(why, &reasons)
			rows_add_texts(
				arena, &rows,
				WORDS(*target, strs_join(arena, map_get(&gaps, *why), ", "), *why));
	}
	return rows;
}

static const char *with_details(struct arena *arena, const struct finding *finding,
				const struct details *details)
{
	const struct axis *axis = axis_named(finding->axis);
	struct strs items = { 0 };

	for (size_t i = 0; details && i < details->len; i++) {
		const struct detail *detail = &details->at[i];
		const char *text;

		if (!text_equal(detail->probe, finding->probe))
			continue;
		text = axis && axis->show_detail ? axis->show_detail(arena, detail) : NULL;
		if (!text || *text)
			strs_add(arena, &items, text ? text : detail->item);
	}
	if (items.len == 0)
		return finding->reason;
	return arena_printf(arena, "%s: %s", finding->reason, strs_join(arena, &items, ", "));
}

struct rows findings_evidence(struct results *results, const struct rows *details)
{
	struct arena *arena = &results->arena;
	struct map by_target = details_by_target(arena, details);
	struct rows rows = { 0 };

	strs_add_all(
		arena, &rows.columns,
		WORDS("id", "target", "axis", "probe", "outcome", "value", "reason", "evidence"));
	VEC_EACH(target, &results->targets) {
		VEC_EACH(finding, results_of(results, *target))
			rows_add_texts(
				arena, &rows,
				WORDS(id_of(arena, finding), *target, finding->axis, finding->probe,
				      finding->outcome, finding->value,
				      with_details(arena, finding, map_get(&by_target, *target)),
				      finding->evidence.hex[0]
					      ? arena_copy(arena, finding->evidence.hex, SHORT_HASH)
					      : NULL));
	}
	return rows;
}
