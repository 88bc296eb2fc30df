#include "orchestrator/verdicts/gate.h"

#include <inttypes.h>
#include <string.h>

#include "base/date.h"
#include "base/interrupt.h"
#include "pins/advisories/gather.h"
#include "pins/lag/move.h"

struct gating {
	struct gate *gate;
	struct arena *arena;
	const struct lock *lock;
	const struct lag *lag;
	const struct limit *age;
	const char *as_of;
	bool *is_used; /* for each waiver */

	/* The product in hand, and one of its engines. */
	const struct product_lag *product_lag;
	const struct engine_advisories *engine;
	size_t pin; /* as in a problem */
};

/* Of several that apply, the one that lasts longest. */
static const struct waiver *find_waiver(const struct gating *gating, const char *const names[])
{
	const struct timeline *timeline = gating->product_lag->timeline;
	const struct set *set = gating->lock->set;
	const struct waiver *found = NULL;

	VEC_EACH(waiver, &set->waivers) {
		if (strcmp(waiver->product, timeline->product->name) != 0 ||
		    (waiver->engine && strcmp(waiver->engine, timeline->dependency->engine) != 0) ||
		    text_index(names, waiver->waive) < 0)
			continue;
		gating->is_used[waiver - set->waivers.at] = true;
		if (!found || strcmp(waiver->expires, found->expires) > 0)
			found = waiver;
	}
	return found;
}

/* `aliases` are the words by which it can be waived. */
static void add_problem(const struct gating *gating, enum problem_kind kind, const char *name,
			const char *const aliases[], const char *detail)
{
	const struct timeline *timeline = gating->product_lag->timeline;
	const struct waiver *waiver = find_waiver(gating, aliases);
	bool is_waived = waiver && strcmp(waiver->expires, gating->as_of) >= 0;
	struct gate *gate = gating->gate;

	if (is_waived)
		detail = arena_printf(gating->arena, "until %s: %s", waiver->expires,
				      waiver->reason);
	else if (waiver)
		detail = arena_printf(gating->arena, "%s; its waiver expired on %s", detail,
				      waiver->expires);
	*VEC_PUSH(gating->arena, &gate->problems) =
		(struct gate_problem){ timeline->product->name,
				       timeline->dependency->engine,
				       timeline->dependency->label,
				       arena_strdup(gating->arena, name),
				       arena_strdup(gating->arena, detail),
				       kind,
				       is_waived,
				       gating->pin };
	if (!is_waived)
		++*(kind == PROBLEM_FINDING ? &gate->findings : &gate->unjudged);
}

static void add_unknown(const struct gating *gating, const char *name, const char *detail)
{
	add_problem(gating, PROBLEM_UNKNOWN, name, WORDS(name, "unknown"), detail);
}

static void judge_age(const struct gating *gating, const char *what, int64_t day, const char *fix)
{
	if (gating->lag->day - day <= (int64_t)gating->age->most)
		return;
	add_problem(gating, PROBLEM_STALE, "stale", WORDS("stale", "unknown"),
		    day == 0 ? arena_printf(gating->arena,
					    "the lock does not say when %s were refreshed; %s",
					    what, fix)
			     : arena_printf(gating->arena,
					    "%s were last refreshed on %s, over %" PRIu64
					    " days before; %s, or raise --limit %s",
					    what, date_day(gating->arena, day * SECONDS_PER_DAY),
					    gating->age->most, fix, gating->age->name));
}

/* The catalogue ends with pinlab's release, and the OSV API carries on from there. */
static void judge_catalogue(const struct gating *gating, const char *source, bool has_api)
{
	const struct upstream *upstream = gating->engine->upstream;
	int64_t end = 0;

	if (has_api)
		return;
	if (upstream->coverage.from)
		add_unknown(
			gating, "unread",
			arena_printf(
				gating->arena,
				"%s has nothing from before %s; add a source osv:ECOSYSTEM/PACKAGE",
				source, upstream->coverage.from));
	if (upstream->coverage.to)
		date_parse_day(upstream->coverage.to, &end);
	judge_age(gating, arena_printf(gating->arena, "the advisories of %s", source),
		  date_to_day(end), "add a source osv:ECOSYSTEM/PACKAGE, use a newer pinlab");
}

static void judge_advisory_sources(const struct gating *gating)
{
	const struct upstream *upstream = gating->engine->upstream;
	const char *name = upstream->engine->name;
	struct strs silent = lag_silent_sources(gating->arena, upstream);
	bool has_api = false;

	if (upstream->sources.len == 0)
		add_unknown(gating, "unread",
			    arena_printf(gating->arena,
					 "no advisories were read for %s; name a source under its "
					 "'advisories'",
					 name));
	VEC_EACH(source, &upstream->sources)
		has_api |= feed_kind_of(*source) == FEED_OSV_API;
	VEC_EACH(source, &upstream->sources) {
		int64_t day = 0;

		refreshes_find(&gating->lock->history.refreshes,
			       (struct refresh_key){ name, .source = *source }, &day);
		if (strs_has(&upstream->unread, *source))
			add_unknown(gating, "unread",
				    arena_printf(gating->arena,
						 "%s was not read; run without --offline",
						 *source));
		else if (strs_has(&silent, *source))
			add_unknown(gating, "unread",
				    arena_printf(gating->arena,
						 "%s has no record about %s, which is also what a "
						 "wrong name gives; check it, and 'packages'",
						 *source, name));
		else if (feed_kind_of(*source) == FEED_CATALOGUE)
			judge_catalogue(gating, *source, has_api);
		else if (feed_kind_of(*source) != FEED_LOCAL)
			judge_age(gating,
				  arena_printf(gating->arena, "the advisories of %s", *source), day,
				  "run without --offline");
	}
}

/* Where the lock gives no day, it knows at least as far as its newest commit. */
static void judge_repositories(const struct gating *gating)
{
	static const char fix[] = "run without --offline, fetch any local copy";
	const struct timeline *timeline = gating->product_lag->timeline;
	const struct upstream *upstream = timeline->upstream;
	int64_t day = date_to_day(upstream->tip.date);

	refreshes_find(&gating->lock->history.refreshes,
		       (struct refresh_key){ upstream->engine->name }, &day);
	if (upstream_may_lack_releases(upstream, gating->lag->day))
		add_problem(
			gating, PROBLEM_STALE, "stale", WORDS("stale", "unknown"),
			arena_printf(
				gating->arena,
				"%s; check 'release_dates', and waive 'stale' until you next will",
				lag_list_doubt(gating->arena, upstream)));
	else
		judge_age(gating,
			  arena_printf(gating->arena, "the releases of %s", upstream->engine->name),
			  day, fix);
	if (!timeline->has_commits)
		return;
	/* Format 1 took a comment for a pin, so it cannot vouch for the present. */
	day = timeline->format == 1 && gating->lag->is_present ? 0
							       : date_to_day(timeline->tip.date);
	refreshes_find(&gating->lock->history.refreshes,
		       (struct refresh_key){ .product = timeline->product->name }, &day);
	judge_age(gating, "its commits", day, fix);
}

static const char *why_no_version(struct arena *arena, const struct pin_event *pin)
{
	if (pin->kind == PIN_REMOVED)
		return arena_printf(arena,
				    "the pin is gone: no rule matches a live line of %s; restore "
				    "it, or change the rule",
				    pin->path);
	if (pin->kind == PIN_BRANCH)
		return arena_printf(
			arena,
			"%s is floating, so it can be any version; pin a release or a commit",
			pin->pin);
	return arena_printf(arena, "%s cannot be judged: %s%s", pin->pin,
			    strs_join(arena, &pin->trail, "; "),
			    pin->line > 0 ? "; pin a release, narrow the rule, add an override, or "
					    "run with --update if it is new"
					  : "");
}

static int judge_advisories(const struct gating *gating, const struct pin_event *pin, size_t *open,
			    struct err *err)
{
	VEC_EACH(advisory, &gating->engine->known) {
		AUTO(arena_free) struct arena scratch = { 0 };
		struct judgement judgement =
			advisory_judge(&scratch, advisory, gating->engine->upstream, pin);

		*open += judgement.verdict == VERDICT_AFFECTED;
		if (judgement.verdict != VERDICT_CLEAR)
			add_problem(gating,
				    judgement.verdict == VERDICT_AFFECTED ? PROBLEM_FINDING
									  : PROBLEM_UNKNOWN,
				    advisory->id, advisory->names.at, judgement.reason);
		if (interrupt_check(err) < 0)
			return -1;
	}
	return 0;
}

static bool lacks_a_fix(const struct engine_advisories *engine)
{
	VEC_EACH(advisory, &engine->known) {
		if (advisory->lock_lacks_fix && !advisory->fix.name)
			return true;
	}
	return false;
}

/* A tag may spell a version in a way that no product would. */
static const char *name_of(const struct gating *gating, const struct release *release)
{
	return arena_strdup(gating->arena, gating->engine->upstream->ordering->is_literal
						   ? release->version
						   : release->tag.name);
}

static int advise(const struct gating *gating, const struct pin_status *status, size_t open,
		  struct gate_pin *judged, struct err *err)
{
	struct arena *arena = gating->arena;
	struct move move;

	if (open == 0 && text_equal(status->state, "frozen")) {
		judged->move_to = name_of(gating, status->newer.at[status->newer.len - 1].release);
		judged->advice = arena_printf(arena, "move from %s to %s, the newest release",
					      judged->pin, judged->move_to);
	}
	if (open == 0)
		return 0;
	if (move_find(arena, gating->engine, status, &move, err) < 0)
		return -1;
	if (!move.release) {
		judged->advice = arena_printf(
			arena, "no release that the lock has closes what is open in %s; %s",
			judged->pin,
			lacks_a_fix(gating->engine)
				? "advisories name later ones, so run with --update, or widen "
				  "'releases'"
				: "until one does, mitigate it and add a waiver");
		return 0;
	}
	judged->move_to = name_of(gating, move.release);
	judged->advice = move.left.len == 0
				 ? arena_printf(arena,
						"move from %s to %s, the nearest release that "
						"closes everything open",
						judged->pin, judged->move_to)
				 : arena_printf(arena,
						"move from %s to %s, the nearest release that "
						"closes the most; it is not clear of %s",
						judged->pin, judged->move_to,
						strs_join(arena, &move.left, ", "));
	return 0;
}

static const char *source_of(const struct gating *gating)
{
	const struct timeline *timeline = gating->product_lag->timeline;
	const struct pin_events *events = &gating->product_lag->events;

	if (!timeline->has_commits)
		return timeline->origin;
	if (timeline->tree)
		return arena_printf(gating->arena, "the work tree %s", timeline->tree);
	if (gating->lag->is_present)
		return arena_printf(gating->arena, "its default branch, at %.12s",
				    timeline->tip.commit.hex);
	return arena_printf(gating->arena, "its history, at %.12s",
			    events->at[events->len - 1].commit.hex);
}

static int judge_pin(const struct gating *gating, const struct pin_status *status, struct err *err)
{
	struct arena *arena = gating->arena;
	const struct timeline *timeline = gating->product_lag->timeline;
	const struct pin_event *pin = status->pin;
	struct gate_pin *judged = VEC_PUSH(arena, &gating->gate->pins);
	size_t open = 0;

	*judged = (struct gate_pin){ timeline->product->name,
				     timeline->dependency->engine,
				     timeline->dependency->label,
				     arena_strdup(arena, pin->pin),
				     arena_strdup(arena, pin->version),
				     arena_strdup(arena, pin->path),
				     pin->line,
				     source_of(gating) };
	if (!pin->version) {
		add_unknown(gating, "unknown", why_no_version(arena, pin));
		return 0;
	}
	/* Whoever accepts a frozen pin accepts one that may be. */
	if (status->doubt)
		add_problem(gating, PROBLEM_UNKNOWN, "unknown", WORDS("unknown", "frozen"),
			    arena_printf(arena, "%s: %s", pin->version, status->doubt));
	if (text_equal(status->state, "frozen"))
		add_problem(
			gating, PROBLEM_FINDING, "frozen", WORDS("frozen"),
			arena_printf(arena,
				     "%s has been the pin for %" PRId64
				     " days and is %zu releases behind",
				     pin->version,
				     gating->lag->day - date_to_day(status->version_since->date),
				     status->newer.len));
	return judge_advisories(gating, pin, &open, err) < 0
		       ? -1
		       : advise(gating, status, open, judged, err);
}

int gate_judge(struct gate *gate, const struct lock *lock, const struct lag *lag,
	       const struct settings *settings, struct err *err)
{
	struct arena *arena = &gate->arena;
	const struct set *set = lock->set;
	struct gating gating = { gate,
				 arena,
				 lock,
				 lag,
				 &settings->limits[LIMIT_SOURCE_AGE],
				 date_day(arena, lag->day * SECONDS_PER_DAY),
				 arena_alloc(arena, set->waivers.len) };

	VEC_EACH(product_lag, &lag->products) {
		gating.product_lag = product_lag;
		gating.engine =
			&lag->engines
				 .at[product_lag->timeline->upstream - lock->history.upstreams.at];
		if (product_lag->pins.len == 0)
			add_unknown(&gating, "unknown",
				    "it has no pin on that day, so it cannot be judged");
		VEC_EACH(status, &product_lag->pins) {
			gating.pin = gate->pins.len + 1;
			if (judge_pin(&gating, status, err) < 0)
				return -1;
		}
		gating.pin = 0;
		judge_advisory_sources(&gating);
		judge_repositories(&gating);
	}
	VEC_EACH(waiver, &set->waivers) {
		if (!gating.is_used[waiver - set->waivers.at])
			strs_add(arena, &gate->idle_waivers,
				 arena_printf(arena, "%s: %s has no problem '%s'%s%s to waive",
					      node_place(arena, waiver->node), waiver->product,
					      waiver->waive, waiver->engine ? " in " : "",
					      waiver->engine ? waiver->engine : ""));
	}
	return 0;
}

void gate_free(struct gate *gate)
{
	arena_free(&gate->arena);
}
