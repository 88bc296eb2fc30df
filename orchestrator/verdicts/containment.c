#include "orchestrator/verdicts/containment.h"

#include <string.h>

#include "orchestrator/verdicts/advice.h"
#include "pins/set/line.h"

struct judging {
	struct containment *gate;
	struct advice advice;
	VEC(struct allowance) allowances;
};

/* The flags to speak in are those of the program that the user typed, or else that it started. */
static void choose_wrapper(struct judging *judging, const struct rows *setup)
{
	struct arena *arena = &judging->gate->arena;
	AUTO(json_release)
	json_t *settings = json_loads(rows_text(setup, setup->at, "settings"), 0, NULL);
	const json_t *programs = json_object_get(settings, "programs");
	struct strs words = json_to_strs(arena, json_object_get(settings, "argv")), names = { 0 };

	strs_add(arena, &names, rows_text(setup, setup->at, "driver"));
	if (words.len > 0)
		strs_add(arena, &names, line_program(&words));
	for (size_t i = 0; i < json_array_size(programs); i++) {
		const char *name = json_copy_text(arena, json_array_get(programs, i), "name");

		strs_add(arena, &names, name ? name : "");
	}
	VEC_EACH(word, &words)
		strs_add(arena, &names, *word);
	advice_choose(&judging->advice, &names);
	judging->gate->wrapper = judging->advice.wrapper ? judging->advice.wrapper->key : NULL;
}

/* With no `item`, it asks for an allowance of the whole probe. */
static bool is_covered(struct judging *judging, const char *probe, const struct exposed *item)
{
	bool any = false;

	VEC_EACH(allowance, &judging->allowances) {
		if (text_equal(allowance->probe, probe) &&
		    (item ? allowance_covers(allowance, item) : !allowance->host))
			any = allowance->is_used = true;
	}
	return any;
}

/* Blanks belong to a path, so this is not text_split. */
static struct strs split_items(struct arena *arena, const char *value)
{
	struct strs items = { 0 };

	while (value && *value) {
		const char *end = strstr(value, ", ");

		strs_add(arena, &items,
			 end ? arena_copy(arena, value, (size_t)(end - value)) : value);
		value = end ? end + 2 : NULL;
	}
	return items;
}

static void judge_breach(struct judging *judging, struct breach *breach)
{
	struct containment *gate = judging->gate;
	struct strs items = split_items(&gate->arena, breach->value);

	breach->is_open = text_equal(breach->outcome, "open");
	VEC_EACH(text, &items) {
		struct exposed item = exposed_parse(&gate->arena, *text);
		bool covered = is_covered(judging, breach->probe, breach->is_open ? &item : NULL);

		strs_add(&gate->arena, covered ? &breach->accepted : &breach->refused, *text);
	}
	breach->is_allowed = is_covered(judging, breach->probe, NULL) ||
			     (breach->accepted.len > 0 && breach->refused.len == 0);
	breach->why = advice_why(&judging->advice, breach->probe);
	breach->fix = advice_fix(&judging->advice, breach->probe, breach->reason,
				 breach->is_allowed ? &items : &breach->refused);
	if (!breach->is_allowed)
		*(breach->is_open ? &gate->findings : &gate->unjudged) += 1;
}

static void judge_probe(struct judging *judging, const struct rows *findings, const char *probe)
{
	struct containment *gate = judging->gate;
	struct breach breach = { probe, "unmeasured", .reason = "the run has no such finding" };

	VEC_EACH(row, findings) {
		if (text_equal(rows_text(findings, row, "probe"), probe))
			breach = (struct breach){ probe, rows_text(findings, row, "outcome"),
						  rows_text(findings, row, "value"),
						  rows_text(findings, row, "reason") };
	}
	if (!text_equal(breach.outcome, "closed")) {
		judge_breach(judging, &breach);
		*VEC_PUSH(&gate->arena, &gate->breaches) = breach;
		return;
	}
	strs_add(&gate->arena, &gate->closed, probe);
	if (breach.value)
		*VEC_PUSH(&gate->arena, &gate->caveats) =
			(struct containment_caveat){ probe, breach.value, breach.reason };
}

/* An allowance for what could not be judged may yet be needed. */
static bool is_idle(const struct containment *gate, const struct allowance *allowance)
{
	VEC_EACH(breach, &gate->breaches) {
		if (!breach->is_open && text_equal(breach->probe, allowance->probe))
			return false;
	}
	return !allowance->is_used;
}

static void note_idle(const struct judging *judging)
{
	struct containment *gate = judging->gate;

	VEC_EACH(allowance, &judging->allowances) {
		if (is_idle(gate, allowance))
			strs_add(&gate->arena, &gate->idle_allowances,
				 allowance->host ? arena_printf(&gate->arena, "%s=%s",
								allowance->probe, allowance->host)
						 : allowance->probe);
	}
}

int containment_judge(struct containment *gate, const struct lab *lab, int64_t run,
		      const char *target, struct err *err)
{
	struct params subject = PARAMS(value_integer(run), value_text(target));
	struct arena *arena = &gate->arena;
	struct judging judging = { gate };
	struct rows findings, allowed, setup;
	struct strs probes;

	if (db_select(lab->db, arena, "containment.findings", subject, &findings, err) < 0)
		return -1;
	if (findings.len == 0)
		return 0;
	if (db_select(lab->db, arena, "containment.allowances", subject, &allowed, err) < 0 ||
	    db_select(lab->db, arena, "containment.setup", subject, &setup, err) < 0 ||
	    advice_load(&judging.advice, arena, lab->settings, err) < 0)
		return -1;
	gate->is_judged = true;
	if (setup.len > 0)
		choose_wrapper(&judging, &setup);
	VEC_EACH(row, &allowed)
		*VEC_PUSH(arena, &judging.allowances) = allowance_parse(arena, row->cell[0].text);
	probes = advice_probes(&judging.advice);
	VEC_EACH(row, &findings)
		strs_add_unique(arena, &probes, rows_text(&findings, row, "probe"));
	VEC_EACH(probe, &probes)
		judge_probe(&judging, &findings, *probe);
	note_idle(&judging);
	return 0;
}

bool containment_passes(const struct containment *gate)
{
	return gate->is_judged && gate->findings + gate->unjudged == 0;
}

static void add_phrase(struct arena *arena, const struct containment *gate, const char *result,
		       const char *heading, struct strs *phrases)
{
	struct strs probes = { 0 };

	VEC_EACH(breach, &gate->breaches) {
		if (text_equal(breach_result(breach), result))
			strs_add(arena, &probes, breach->probe);
	}
	if (probes.len > 0)
		strs_add(arena, phrases,
			 arena_printf(arena, "%s: %s", heading, strs_join(arena, &probes, ", ")));
}

const char *containment_describe(struct arena *arena, const struct containment *gate)
{
	struct strs phrases = { 0 };

	if (!gate->is_judged)
		return "the gate was not judged, because the run has no pass 'boundary'";
	add_phrase(arena, gate, "fails", "open", &phrases);
	add_phrase(arena, gate, "unknown", "could not be judged", &phrases);
	if (phrases.len > 0)
		return strs_join(arena, &phrases, "; ");
	return gate->breaches.len > 0 ? "every boundary is closed or allowed"
				      : "every boundary is closed";
}

void containment_free(struct containment *gate)
{
	arena_free(&gate->arena);
}

const char *breach_result(const struct breach *breach)
{
	return breach->is_allowed ? "allowed" : breach->is_open ? "fails" : "unknown";
}
