#include "orchestrator/report/boundary.h"

#include <inttypes.h>

#include "base/file.h"
#include "orchestrator/report/json.h"
#include "orchestrator/report/results.h"
#include "orchestrator/report/sarif.h"
#include "pins/set/line.h"

enum {
	MOST_ITEMS = 6, /* of one list, unless verbose */
	MARGIN = 10	/* the width of the labels */
};

struct screen {
	struct arena *arena;
	const struct measured *measured;
	bool is_verbose;
	struct buf *out;
};

static const struct target *target_of(const struct measured *measured)
{
	return measured->plan->targets.at->target;
}

static bool passes(const struct measured *measured)
{
	return !measured->is_empty && containment_passes(measured->gate);
}

static PRINTF(3, 4) void say(const struct screen *screen, const char *label, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	buf_printf(screen->out, "%-*s%s\n", MARGIN, label,
		   text_printable(screen->arena, arena_vprintf(screen->arena, fmt, args)));
	va_end(args);
}

static const char *list_of(const struct screen *screen, const struct strs *items)
{
	struct strs first = *items;

	if (screen->is_verbose || items->len <= MOST_ITEMS + 1)
		return strs_join(screen->arena, items, ", ");
	first.len = MOST_ITEMS;
	return arena_printf(screen->arena, "%s and %zu more",
			    strs_join(screen->arena, &first, ", "), items->len - MOST_ITEMS);
}

static const char *kernel_in_words(const char *answered_by)
{
	if (text_equal(answered_by, "host"))
		return "the host's own";
	if (text_equal(answered_by, "userspace"))
		return "one in user space, not the host's";
	return text_equal(answered_by, "guest") ? "a virtual machine's" : "not known";
}

static int add_heading(const struct screen *screen, struct err *err)
{
	const struct measured *measured = screen->measured;
	struct params run = PARAMS(value_integer(measured->run));
	struct arena *arena = screen->arena;
	struct strs words = { 0 }, names = { 0 };
	struct rows programs, kernel;

	if (db_select(measured->lab->db, arena, "containment.programs", run, &programs, err) < 0 ||
	    db_select(measured->lab->db, arena, "containment.kernel", run, &kernel, err) < 0)
		return -1;
	VEC_EACH(word, &target_of(measured)->exec)
		strs_add(arena, &words, text_quote(arena, *word));
	VEC_EACH(row, &programs)
		strs_add_unique(arena, &names, rows_text(&programs, row, "program"));
	say(screen, arena_printf(arena, "Run %" PRId64, measured->run), "%s",
	    strs_join(arena, &words, " "));
	if (names.len > 0)
		say(screen, "programs", "%s", strs_join(arena, &names, ", "));
	say(screen, "kernel", "%s", kernel_in_words(rows_text(&kernel, kernel.at, "answered_by")));
	buf_puts(screen->out, "\n");
	return 0;
}

static const char *what_of(const struct screen *screen, const struct breach *breach)
{
	const struct strs *items = breach->is_allowed ? &breach->accepted : &breach->refused;
	const char *reason = breach->reason ? breach->reason : breach->outcome;

	if (!breach->is_open)
		reason = arena_printf(screen->arena, "%s: %s", breach->outcome, reason);
	if (items->len == 0)
		return reason;
	return arena_printf(screen->arena, "%s: %s", reason, list_of(screen, items));
}

static void add_breach(const struct screen *screen, const struct breach *breach)
{
	say(screen, breach->is_open ? "OPEN" : "UNJUDGED", "%s: %s", breach->probe,
	    what_of(screen, breach));
	if (breach->accepted.len > 0)
		say(screen, "  allowed", "%s", list_of(screen, &breach->accepted));
	say(screen, "  why", "%s", breach->why);
	say(screen, breach->is_open ? "  fix" : "  if open", "%s", breach->fix);
}

/* The probes that went unjudged for the same reason as this one; it is among them. */
static struct strs unjudged_alike(const struct screen *screen, const struct breach *breach)
{
	struct strs probes = { 0 };

	VEC_EACH(other, &screen->measured->gate->breaches) {
		if (!other->is_allowed && !other->is_open &&
		    text_equal(other->outcome, breach->outcome) &&
		    text_equal(other->reason, breach->reason))
			strs_add(screen->arena, &probes, other->probe);
	}
	return probes;
}

/* One cause is told once. */
static void add_failure(const struct screen *screen, const struct breach *breach)
{
	struct strs alike = unjudged_alike(screen, breach);

	if (alike.len < 2 || screen->is_verbose)
		add_breach(screen, breach);
	else if (text_equal(alike.at[0], breach->probe))
		say(screen, "UNJUDGED", "%s: %s", strs_join(screen->arena, &alike, " "),
		    what_of(screen, breach));
}

static void add_boundaries(const struct screen *screen)
{
	const struct containment *gate = screen->measured->gate;

	VEC_EACH(breach, &gate->breaches) {
		if (!breach->is_allowed)
			add_failure(screen, breach);
	}
	buf_puts(screen->out, gate->findings + gate->unjudged > 0 ? "\n" : "");
	VEC_EACH(breach, &gate->breaches) {
		if (breach->is_allowed)
			say(screen, "allowed", "%s: %s", breach->probe, what_of(screen, breach));
	}
	if (gate->closed.len > 0)
		say(screen, "closed", "%s", strs_join(screen->arena, &gate->closed, " "));
	VEC_EACH(caveat, &gate->caveats)
		say(screen, "caveat", "%s: %s", caveat->probe,
		    caveat->reason ? caveat->reason : caveat->value);
}

static const char *figure_of(struct arena *arena, const struct axis *axis,
			     const struct figure *figure, const struct findings *findings)
{
	struct tally tally = axis_tally(axis, figure, findings);
	const struct finding *one = tally.finding;

	if (one)
		return arena_printf(arena, "%s %s", figure->title,
				    one->value ? one->value : one->outcome);
	if (tally.judged == 0)
		return arena_printf(arena, "%s unmeasured", figure->title);
	return arena_printf(arena, "%s %" PRId64 " of %" PRId64, figure->title, tally.count,
			    tally.judged);
}

/* For an axis with no figures: which probes have each outcome. */
static void list_outcomes(struct arena *arena, const struct axis *axis,
			  const struct findings *findings, struct strs *parts)
{
	struct strs outcomes = { 0 };

	for (const struct outcome *outcome = axis->outcomes; outcome && outcome->name; outcome++)
		strs_add(arena, &outcomes, outcome->name);
	strs_add(arena, &outcomes, "unmeasured");
	VEC_EACH(outcome, &outcomes) {
		struct strs probes = { 0 };

		VEC_EACH(finding, findings) {
			if (text_equal(finding->axis, axis->name) &&
			    text_equal(finding->outcome, *outcome))
				strs_add(arena, &probes, finding->probe);
		}
		if (probes.len > 0)
			strs_add(arena, parts,
				 arena_printf(arena, "%s: %s", *outcome,
					      strs_join(arena, &probes, " ")));
	}
}

static void add_axis(const struct screen *screen, const struct axis *axis,
		     const struct findings *findings)
{
	struct strs figures = { 0 };

	for (const struct figure *column = axis->columns; column && column->title; column++)
		strs_add(screen->arena, &figures, figure_of(screen->arena, axis, column, findings));
	if (figures.len == 0)
		list_outcomes(screen->arena, axis, findings, &figures);
	say(screen, axis->name, "%s",
	    figures.len ? strs_join(screen->arena, &figures, "; ") : "not measured for a wrapper");
}

static const char *verdict_of(struct arena *arena, const struct measured *measured)
{
	if (measured->is_empty)
		return "the wrapper never ran the probe";
	return containment_describe(arena, measured->gate);
}

int measured_text(const struct measured *measured, bool is_verbose, struct buf *out,
		  struct err *err)
{
	AUTO(results_free) struct results results = { 0 };
	struct screen screen = { &results.arena, measured, is_verbose, out };

	if (results_load(&results, measured->lab, measured->run, err) < 0 ||
	    add_heading(&screen, err) < 0)
		return -1;
	add_boundaries(&screen);
	VEC_EACH(planned, &measured->plan->axes) {
		if (!text_equal(planned->axis->name, "boundary"))
			add_axis(&screen, planned->axis,
				 results_of(&results, target_of(measured)->name));
	}
	buf_puts(out, "\n");
	say(&screen, passes(measured) ? "PASSED" : "FAILED", "%s",
	    verdict_of(screen.arena, measured));
	return 0;
}

static json_t *breach_json(const struct breach *breach)
{
	return json_pack("{so so ss so so so so so so}", "probe", json_text(breach->probe),
			 "outcome", json_text(breach->outcome), "result", breach_result(breach),
			 "value", json_text(breach->value), "reason", json_text(breach->reason),
			 "allowed", json_texts(&breach->accepted), "not_allowed",
			 json_texts(&breach->refused), "why", json_text(breach->why), "fix",
			 json_text(breach->fix));
}

json_t *measured_json(const struct measured *measured, struct err *err)
{
	AUTO(buf_free) struct buf text = { 0 };
	json_t *json, *problems;

	if (run_json(measured->lab, measured->run, &text, err) < 0 ||
	    !(json = json_parse("the run", text.data, text.len, err)))
		return NULL;
	json_put(json, "passed", json_boolean(passes(measured)));
	problems = json_child_array(json, "problems");
	VEC_EACH(breach, &measured->gate->breaches)
		json_push(problems, breach_json(breach));
	return json;
}

/* No file holds a command line, so what is marked is its program: a script, with luck. */
static const char *marked_file(struct arena *arena, const struct target *target)
{
	const char *program = line_program(&target->exec), *here = path_resolve(arena, ".");
	const char *below = here ? text_after(program, arena_printf(arena, "%s/", here)) : NULL;

	return below ? below : program;
}

int measured_save_sarif(const struct measured *measured, const char *path, struct err *err)
{
	const struct target *target = target_of(measured);
	AUTO(arena_free) struct arena arena = { 0 };
	struct screen screen = { &arena, measured, .is_verbose = true };
	struct sarif sarif = { .category = arena_printf(&arena, "measure/%s", target->name),
			       .run = measured->run };
	const char *file = marked_file(&arena, target);

	if (measured->is_empty || !measured->gate->is_judged)
		*VEC_PUSH(&arena, &sarif.results) = (struct sarif_result){
			"unjudged", "The sandbox's boundaries were not judged.", target->name,
			arena_printf(&arena, "%s: %s.", target->name, verdict_of(&arena, measured)),
			file
		};
	VEC_EACH(breach, &measured->gate->breaches)
		*VEC_PUSH(&arena, &sarif.results) = (struct sarif_result){
			breach->probe,
			breach->why,
			target->name,
			arena_printf(&arena, "%s: %s: %s. %s %s", target->name, breach->probe,
				     what_of(&screen, breach), breach->why, breach->fix),
			file,
			.is_finding = breach->is_open,
			.is_accepted = breach->is_allowed
		};
	return sarif_save(&sarif, path, err);
}
