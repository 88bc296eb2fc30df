#include "orchestrator/report/findings.h"

#include "orchestrator/verdicts/qualify.h"

enum {
	SHORT_HASH = 12
};

struct strs findings_questions(struct lineup *lineup)
{
	struct arena *arena = &lineup->arena;
	struct strs all = qualify_questions(arena), judged = { 0 }, in_order = { 0 };

	VEC_EACH(run, &lineup->runs) {
		const struct rows *rows = &run->results.verdicts;

		VEC_EACH(row, rows) {
			if (!text_equal(rows_text(rows, row, "verdict"), "unmeasured"))
				strs_add_unique(arena, &judged, rows_text(rows, row, "question"));
		}
	}
	VEC_EACH(question, &all) {
		if (strs_has(&judged, *question))
			strs_add(arena, &in_order, *question);
	}
	return in_order;
}

struct rows findings_verdicts(struct lineup *lineup)
{
	struct arena *arena = &lineup->arena;
	struct strs questions = findings_questions(lineup);
	struct rows shown = { 0 };

	strs_add_all(arena, &shown.columns,
		     WORDS("id", "target", "question", "verdict", "because"));
	VEC_EACH(run, &lineup->runs) {
		const struct rows *rows = &run->results.verdicts;

		VEC_EACH(row, rows) {
			const struct subject *subject =
				map_get(&run->subjects, rows_text(rows, row, "target"));
			const char *question = rows_text(rows, row, "question");

			if (strs_has(&questions, question))
				rows_add_texts(
					arena, &shown,
					WORDS(arena_printf(arena, "%s:%s", subject->key, question),
					      subject->label, question,
					      rows_text(rows, row, "verdict"),
					      rows_text(rows, row, "because")));
		}
	}
	return shown;
}

struct page_cells findings_matrix(struct lineup *lineup, const struct rows *verdicts)
{
	struct page_cells cells = { 0 };

	VEC_EACH(row, verdicts) {
		const char *question = rows_text(verdicts, row, "question"),
			   *verdict = rows_text(verdicts, row, "verdict");

		*VEC_PUSH(&lineup->arena, &cells) =
			(struct page_cell){ question,
					    rows_text(verdicts, row, "target"),
					    verdict,
					    verdict,
					    rows_text(verdicts, row, "id"),
					    glossary_question(&lineup->glossary, question) };
	}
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

static bool applies(const struct axis *axis, const struct subject *subject)
{
	VEC_EACH(finding, subject->findings) {
		if (text_equal(finding->axis, axis->name) &&
		    !text_equal(finding->outcome, "not-applicable"))
			return true;
	}
	return false;
}

static const char *with_allowance(struct arena *arena, const struct subject *subject,
				  const char *probe, const char *text)
{
	VEC_EACH(breach, &subject->containment.breaches) {
		if (breach->is_allowed && text_equal(breach->probe, probe))
			return arena_printf(arena, "%s, allowed", text);
	}
	return text;
}

static void add_column(struct lineup *lineup, const struct axis *axis, const struct strs *probes,
		       const struct subject *subject, struct page_cells *cells)
{
	VEC_EACH(probe, probes) {
		VEC_EACH(finding, subject->findings) {
			if (text_equal(finding->probe, *probe) &&
			    text_equal(finding->axis, axis->name))
				*VEC_PUSH(&lineup->arena, cells) = (struct page_cell){
					*probe,
					subject->label,
					finding->outcome,
					with_allowance(&lineup->arena, subject, *probe,
						       cell_text(&lineup->arena, axis, finding)),
					lineup_place(lineup, subject, finding->axis,
						     finding->probe),
					glossary_probe(&lineup->glossary, axis->name, *probe)
				};
		}
	}
}

struct page_cells findings_grid(struct lineup *lineup, const struct axis *axis)
{
	struct strs probes = axis_probes(&lineup->arena, axis);
	struct page_cells cells = { 0 };

	VEC_EACH(subject, &lineup->subjects) {
		if (applies(axis, subject))
			add_column(lineup, axis, &probes, subject, &cells);
	}
	VEC_EACH(cell, &cells) {
		if (!text_equal(cell->outcome, "unmeasured"))
			return cells;
	}
	return (struct page_cells){ 0 };
}

/* A map from each reason to a list of probes. */
static struct map gaps_of(struct arena *arena, const struct findings *findings)
{
	struct map gaps = { 0 };

	VEC_EACH(finding, findings) {
		if (!text_equal(finding->outcome, "unmeasured") || !finding->reason)
			continue;
		if (!map_get(&gaps, finding->reason))
			map_put(arena, &gaps, finding->reason, ARENA_NEW(arena, struct strs));
		strs_add(arena, map_get(&gaps, finding->reason), finding->probe);
	}
	return gaps;
}

struct rows findings_gaps(struct lineup *lineup)
{
	struct arena *arena = &lineup->arena;
	struct rows rows = { 0 };

	strs_add_all(arena, &rows.columns, WORDS("target", "what", "why"));
	VEC_EACH(subject, &lineup->subjects) {
		struct map gaps = gaps_of(arena, subject->findings);
		struct strs reasons = map_keys(arena, &gaps);

		VEC_EACH(why, &reasons)
			rows_add_texts(arena, &rows,
				       WORDS(subject->label,
					     strs_join(arena, map_get(&gaps, *why), ", "), *why));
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

static void add_evidence(struct lineup *lineup, const struct subject *subject,
			 const struct details *details, struct rows *rows)
{
	struct arena *arena = &lineup->arena;

	VEC_EACH(finding, subject->findings) {
		const char *hash = finding->evidence.hex;

		rows_add_texts(arena, rows,
			       WORDS(lineup_place(lineup, subject, finding->axis, finding->probe),
				     subject->label, finding->axis, finding->probe,
				     finding->outcome, finding->value,
				     with_details(arena, finding, details),
				     *hash ? arena_copy(arena, hash, SHORT_HASH) : NULL));
	}
}

int findings_evidence(struct lineup *lineup, struct rows *rows, struct err *err)
{
	*rows = (struct rows){ 0 };
	strs_add_all(
		&lineup->arena, &rows->columns,
		WORDS("id", "target", "axis", "probe", "outcome", "value", "reason", "evidence"));
	VEC_EACH(run, &lineup->runs) {
		struct rows details;
		struct map by_target;

		if (lineup_select_run(lineup, run, "report.details", &details, err) < 0)
			return -1;
		by_target = details_by_target(&lineup->arena, &details);
		VEC_EACH(target, &run->results.targets)
			add_evidence(lineup, map_get(&run->subjects, *target),
				     map_get(&by_target, *target), rows);
	}
	return 0;
}
