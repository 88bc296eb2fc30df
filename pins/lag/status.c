/* Which pin is in force on a day, how old it is, and how far behind. */
#include <string.h>

#include "base/date.h"
#include "pins/lag/lag.h"
#include "pins/version.h"

/* A product that is its engine takes each release that is the highest so far. */
static struct pin_events roll(struct arena *arena, const struct upstream *upstream)
{
	struct pin_events highest_first = { 0 }, events = { 0 };
	int64_t overtaken = INT64_MAX;

	for (size_t i = upstream->releases.len; i-- > 0;) {
		const struct release *release = &upstream->releases.at[i];

		if (!release->counts || release->tag.date >= overtaken)
			continue;
		overtaken = release->tag.date;
		*VEC_PUSH(arena, &highest_first) =
			(struct pin_event){ release->tag.commit, release->tag.date,
					    .pin = release->tag.name, .kind = PIN_RELEASE,
					    .version = release->version };
	}
	for (size_t i = highest_first.len; i-- > 0;)
		*VEC_PUSH(arena, &events) = highest_first.at[i];
	return events;
}

static int check_overrides(struct arena *arena, const struct product *product,
			   const struct pin_events *events, struct err *err)
{
	struct strs pins = { 0 };

	VEC_EACH(event, events) {
		if (event->pin && product->overrides.len > 0)
			strs_add_unique(arena, &pins, event->pin);
	}
	VEC_EACH(override, &product->overrides) {
		if (!strs_has(&pins, override->pin))
			return node_fail(node_get(override->node, "pin"), err,
					 "%s never had the pin '%s'; %s", product->name,
					 override->pin,
					 text_suggest(arena, override->pin, pins.at));
	}
	return 0;
}

static int choose_events(struct lag *lag, struct standing *standing, struct err *err)
{
	const struct timeline *timeline = standing->timeline;
	const struct product *product = timeline->product;
	struct pin_events all =
		product->rolling ? roll(&lag->arena, timeline->upstream) : timeline->events;

	VEC_EACH(event, &all) {
		struct pin_event chosen = *event;

		VEC_EACH(override, &product->overrides) {
			if (text_equal(override->pin, event->pin)) {
				chosen.kind = PIN_RELEASE;
				chosen.version = override->version;
				chosen.override = override->source;
			}
		}
		if (date_to_day(event->date) <= lag->day)
			*VEC_PUSH(&lag->arena, &standing->events) = chosen;
	}
	return check_overrides(&lag->arena, product, &all, err);
}

static void find_ages(struct standing *standing)
{
	const struct pin_event *first = standing->events.at,
			       *pin = first + standing->events.len - 1;

	standing->pin = standing->text_since = pin;
	while (standing->text_since > first && text_equal(standing->text_since[-1].pin, pin->pin))
		standing->text_since--;
	VEC_EACH(event, &standing->events) {
		if (pin->version && event->version &&
		    version_compare(event->version, pin->version) == 0) {
			standing->version_since = event;
			break;
		}
	}
}

static void find_newer(struct lag *lag, struct standing *standing)
{
	const char *highest = standing->pin->version;

	VEC_EACH(release, &standing->timeline->upstream->releases) {
		if (release_is_out(release, lag->day) &&
		    version_compare(release->version, highest) > 0) {
			VEC_PUSH(&lag->arena, &standing->newer)->release = release;
			highest = release->version; /* two tags for one version are one release */
		}
	}
}

bool lag_cites_newer(const struct lag *lag, const struct upstream *upstream, const char *version)
{
	VEC_EACH(cited, &upstream->engine->release_dates) {
		VEC_EACH(newer, &cited->version) {
			if (date_to_day(cited->moment) <= lag->day &&
			    version_compare(*newer, version) > 0 &&
			    !upstream_release(upstream, *newer))
				return true;
		}
	}
	return false;
}

static const char *state_of(const struct lag *lag, const struct frost *frost,
			    const struct standing *standing)
{
	const struct pin_event *pin = standing->pin;

	if (!pin)
		return "unpinned";
	if (standing->timeline->product->rolling)
		return "rolling";
	if (!pin->version)
		return pin->kind == PIN_REMOVED	 ? "removed"
		       : pin->kind == PIN_BRANCH ? "floating"
						 : "unknown";
	if (standing->newer.len == 0)
		return lag_cites_newer(lag, standing->timeline->upstream, pin->version) ? "unknown"
											: "current";
	return standing->newer.len >= frost->releases &&
			       lag->day - date_to_day(standing->version_since->date) >=
				       (int64_t)frost->days
		       ? "frozen"
		       : "behind";
}

const struct fix *lag_fix(const struct lag *lag, const struct advisory *advisory)
{
	const struct fix *fix = &advisory->fix;

	return fix->name && date_to_day(fix->date) <= lag->day ? fix : NULL;
}

/* One without a date counts from its fix, and one with neither always does. */
static struct advisories known_by_day(struct lag *lag, const struct upstream *upstream,
				      const char *as_of)
{
	struct advisories all = advisories_of(&lag->arena, upstream, lag->day), known = { 0 };

	VEC_EACH(advisory, &all) {
		if (advisory->disclosed_on ? strcmp(advisory->disclosed_on, as_of) <= 0
					   : !advisory->fix.name || lag_fix(lag, advisory))
			*VEC_PUSH(&lag->arena, &known) = *advisory;
	}
	return known;
}

static int add_standing(struct lag *lag, const struct lock *lock, const struct timeline *timeline,
			struct err *err)
{
	struct standing *standing = VEC_PUSH(&lag->arena, &lag->standings);

	standing->timeline = timeline;
	if (choose_events(lag, standing, err) < 0)
		return -1;
	if (standing->events.len > 0) {
		find_ages(standing);
		if (standing->pin->version)
			find_newer(lag, standing);
	}
	standing->state = state_of(lag, &lock->set->frost, standing);
	VEC_EACH(engine, &lag->engines) {
		if (engine->upstream == timeline->upstream)
			lag_expose(lag, &engine->known, standing);
	}
	return 0;
}

int lag_compute(struct lag *lag, const struct lock *lock, const char *as_of, struct err *err)
{
	int64_t moment = 0;

	date_parse_day(as_of, &moment);
	lag->day = date_to_day(moment);
	VEC_EACH(upstream, &lock->upstreams) {
		struct advisories known = known_by_day(lag, upstream, as_of);

		*VEC_PUSH(&lag->arena, &lag->engines) =
			(struct engine_advisories){ upstream, known };
	}
	VEC_EACH(timeline, &lock->timelines) {
		if (add_standing(lag, lock, timeline, err) < 0)
			return -1;
	}
	lag_warn(lag, lock, as_of);
	return 0;
}

void lag_free(struct lag *lag)
{
	arena_free(&lag->arena);
}
