/* The live axes: from what the probe printed, and what the host saw. */
#include "orchestrator/verify/rejudge.h"

#include "orchestrator/axes/pass.h"
#include "orchestrator/plan/rules.h"

struct review {
	struct arena arena;
	struct judging *judging;
	const struct rows *findings, *launches;
	const char *today; /* what today's rules give for the finding in hand, in words */
	struct map verdicts, details; /* by axis and launch; and by target */
};

static void review_free(struct review *review)
{
	arena_free(&review->arena);
}

static const char *name_of(struct arena *arena, const struct rows *rows, const struct row *finding)
{
	return arena_printf(arena, "%s:%s:%s", rows_text(rows, finding, "target"),
			    rows_text(rows, finding, "axis"), rows_text(rows, finding, "probe"));
}

void rejudge_disagree(struct judging *judging, const struct disagreement *disagreement)
{
	struct arena *arena = judging->arena;
	const char *change =
		arena_printf(arena, "%s was recorded as %s; today's rules give %s",
			     disagreement->result, disagreement->recorded, disagreement->today);

	if (judging->is_judged_again)
		strs_add(arena, &judging->objections,
			 arena_printf(arena, "%s: %s", disagreement->complaint, change));
	else
		strs_add(arena, &judging->differences, change);
}

static const char *in_words(struct arena *arena, const char *outcome, const char *value)
{
	return value ? arena_printf(arena, "%s (%s)", outcome, value) : outcome;
}

static const char *cell(const struct review *review, const struct row *finding, const char *column)
{
	return rows_text(review->findings, finding, column);
}

/* "" if the store lacks it, which the audit says by itself. */
static const char *stored(struct review *review, const struct rows *rows, const struct row *row,
			  const char *column)
{
	AUTO(buf_free) struct buf text = { 0 };
	struct digest digest = rows_digest(rows, row, column);
	struct err ignored;

	if (digest.hex[0])
		store_read(review->judging->lab, &digest, &text, &ignored);
	return arena_strdup(&review->arena, buf_text(&text));
}

/* The finding's launch, or for `back` 1 the one before, if that is of its target. */
static const struct row *launch_of(const struct review *review, const struct row *finding,
				   int64_t back)
{
	VEC_EACH(row, review->launches) {
		if (rows_integer(review->launches, row, "launch") + back ==
			    rows_integer(review->findings, finding, "launch") &&
		    text_equal(rows_text(review->launches, row, "target"),
			       cell(review, finding, "target")))
			return row;
	}
	return NULL;
}

/* None if the launch failed, or printed no report. */
static const struct findings *judge_launch(struct review *review, const struct row *launch,
					   bool is_leakage)
{
	const struct rows *rows = review->launches;
	const char *key = arena_printf(&review->arena, "%d %s", is_leakage,
				       rows_text(rows, launch, "launch"));
	struct findings *findings = map_get(&review->verdicts, key);
	AUTO(json_release) json_t *settings = NULL;
	struct sample sample;
	struct err ignored;

	if (findings)
		return findings;
	findings = ARENA_NEW(&review->arena, struct findings);
	map_put(&review->arena, &review->verdicts, key, findings);
	if (rows_text(rows, launch, "failure") ||
	    !(settings = json_loads(rows_text(rows, launch, "settings"), 0, NULL)))
		return findings;
	sample = (struct sample){ stored(review, rows, launch, "output"),
				  stored(review, rows, launch, "baseline"),
				  rows_text(rows, launch, "settings"),
				  kernel_kind_of(json_get_text(settings, "answered_by")) };
	if ((is_leakage ? leakage_judge : surface_judge)(&review->arena, &sample, findings,
							 &ignored) < 0)
		findings->len = 0;
	return findings;
}

/* Its reason is prose, which is free to change. */
static bool agrees(struct review *review, const struct row *finding, const struct finding *again)
{
	review->today = in_words(&review->arena, again->outcome, again->value);
	return text_equal(again->outcome, cell(review, finding, "outcome")) &&
	       text_equal(again->value, cell(review, finding, "value")) &&
	       text_equal(again->answered_by, cell(review, finding, "answered_by")) &&
	       text_equal(again->errno_name, cell(review, finding, "errno")) &&
	       again->is_volatile == (rows_integer(review->findings, finding, "volatile") != 0);
}

/* The launch of a target whose output can be judged on that axis; else the one that is given. */
static const struct row *launch_with_report(struct review *review, const struct row *launch,
					    bool is_leakage)
{
	const struct rows *rows = review->launches;

	VEC_EACH(other, rows) {
		if (text_equal(rows_text(rows, other, "target"),
			       rows_text(rows, launch, "target")) &&
		    judge_launch(review, other, is_leakage)->len > 0)
			return other;
	}
	return launch;
}

static bool follows_from_output(struct review *review, const struct row *finding,
				const struct row *launch, bool is_leakage)
{
	const struct findings *judged = judge_launch(review, launch, is_leakage);

	VEC_EACH(again, judged) {
		if (text_equal(again->probe, cell(review, finding, "probe")))
			return agrees(review, finding, again) &&
			       text_equal(rows_text(review->launches, launch, "output"),
					  cell(review, finding, "evidence"));
	}
	return text_equal(cell(review, finding, "outcome"), "unmeasured");
}

static const struct details *details_of(struct review *review, const char *target)
{
	const struct rows *rows = tables_get(&review->judging->run->tables, "detail");
	struct details *details = map_get(&review->details, target);

	if (details)
		return details;
	details = ARENA_NEW(&review->arena, struct details);
	map_put(&review->arena, &review->details, target, details);
	VEC_EACH(row, rows) {
		if (text_equal(rows_text(rows, row, "target"), target))
			*VEC_PUSH(&review->arena, details) = detail_of_row(rows, row);
	}
	return details;
}

static bool follows_from_details(struct review *review, const struct row *finding)
{
	const struct details *details = details_of(review, cell(review, finding, "target"));
	struct finding again =
		footprint_sum_up(&review->arena, details, cell(review, finding, "probe"));
	AUTO(buf_free) struct buf text = { 0 };
	struct digest digest;

	details_write(details, &text);
	digest = digest_bytes(text.data, text.len);
	return text_equal(digest.hex, cell(review, finding, "evidence")) &&
	       agrees(review, finding, &again);
}

static struct launch trial_of(const struct rows *launches, const struct row *row)
{
	return (struct launch){ .settings = rows_text(launches, row, "settings"),
				.failure = rows_text(launches, row, "failure") };
}

static bool is_broken(struct review *review, const struct row *finding, const struct row *launch,
		      enum hardening layer)
{
	const struct row *before = launch_of(review, finding, 1);
	struct launch failed = trial_of(review->launches, launch),
		      control = trial_of(review->launches, before);

	review->today = "unmeasured";
	/* A workload that printed no report broke too, but left no threads as evidence. */
	return before && stacking_breaks(&failed, &control, layer) &&
	       (failed.failure || text_equal(cell(review, finding, "evidence"),
					     rows_text(review->launches, launch, "output")));
}

static bool follows_from_threads(struct review *review, const struct row *finding,
				 const struct row *launch)
{
	const char *outcome = cell(review, finding, "outcome");
	int layer = text_index(hardening_names, cell(review, finding, "probe"));
	AUTO(json_release)
	json_t *settings = json_loads(rows_text(review->launches, launch, "settings"), 0, NULL);
	bool was_added = json_object_get(settings, "engine_ended");

	if (layer < 0 || cell(review, finding, "value"))
		return false;
	if (text_equal(outcome, "breaks"))
		return is_broken(review, finding, launch, (enum hardening)layer);
	if (review->judging->is_judged_again &&
	    was_added != (text_index(WORDS("stacks", "ignored"), outcome) >= 0))
		return false;
	return stacking_holds(stored(review, review->findings, finding, "evidence"),
			      (enum hardening)layer) ==
	       (text_index(WORDS("default", "stacks"), outcome) >= 0);
}

static bool was_launched(const struct review *review, const struct row *finding)
{
	VEC_EACH(row, review->launches) {
		if (text_equal(rows_text(review->launches, row, "target"),
			       cell(review, finding, "target")))
			return true;
	}
	return false;
}

static const char *objection(struct review *review, const struct row *finding)
{
	const char *axis = cell(review, finding, "axis");
	bool is_unmeasured = text_equal(cell(review, finding, "outcome"), "unmeasured");
	bool is_leakage = text_equal(axis, "leakage");
	const struct row *launch = launch_of(review, finding, 0);

	review->today = "another answer";
	if (!launch)
		return is_unmeasured && !was_launched(review, finding) ? NULL
								       : "leads to no launch";
	if (is_leakage || (text_equal(axis, "surface") &&
			   text_index(pass_surface.probes, cell(review, finding, "probe")) >= 0))
		return follows_from_output(review, finding,
					   launch_with_report(review, launch, is_leakage),
					   is_leakage)
			       ? NULL
			       : "does not follow from what the probe printed";
	if (is_unmeasured ||
	    (text_equal(axis, "stacking") ? follows_from_threads(review, finding, launch)
					  : follows_from_details(review, finding)))
		return NULL;
	return "does not follow from what the host saw";
}

/* To leave a finding out is to forge one, under any rules. */
static void check_whole(struct review *review, const struct rows *run, const struct map *found)
{
	struct strs targets = text_split(&review->arena, rows_text(run, run->at, "targets"), " ");
	struct strs probes = text_split(&review->arena, rows_text(run, run->at, "probes"), " ");
	struct judging *judging = review->judging;

	VEC_EACH(target, &targets) {
		VEC_EACH(probe, &probes) {
			const char *name = arena_printf(&review->arena, "%s:%s", *target, *probe);

			if (!map_get(found, name))
				strs_add(judging->arena, &judging->objections,
					 arena_printf(judging->arena, "the finding %s is missing",
						      name));
		}
	}
}

static void rejudge_live(struct judging *judging)
{
	AUTO(review_free)
	struct review review = { .judging = judging,
				 .findings = tables_get(&judging->run->tables, "finding"),
				 .launches = tables_get(&judging->run->tables, "launch") };
	const struct rows *run = tables_get(&judging->run->tables, "run");
	struct map found = { 0 };

	VEC_EACH(row, review.findings) {
		const char *why = pass_is_offline(cell(&review, row, "axis"))
					  ? NULL
					  : objection(&review, row);
		const char *name = name_of(&review.arena, review.findings, row);

		if (why)
			rejudge_disagree(
				judging,
				&(struct disagreement){
					arena_printf(&review.arena, "the finding %s %s", name, why),
					name,
					in_words(&review.arena, cell(&review, row, "outcome"),
						 cell(&review, row, "value")),
					review.today });
		map_put(&review.arena, &found, name, row);
	}
	if (text_equal(rows_text(run, run->at, "status"), "complete"))
		check_whole(&review, run, &found);
}

int rejudge_run(void *context, struct judging *judging, struct err *err)
{
	const struct rows *run = tables_get(&judging->run->tables, "run");

	judging->is_judged_again = rules_are_current(run);
	judging->notice = rules_notice(judging->arena, run);
	rejudge_live(judging);
	return rejudge_offline(context, judging, err);
}
