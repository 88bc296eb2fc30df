#include "pins/lag/point.h"

#include <string.h>

#include "pins/versions/version.h"

enum shape {
	SHAPE_NO_VERSION,
	SHAPE_PLAIN, /* its version is its release's, in its module too */
	SHAPE_UNIQUE,
};

static void fill_traits(struct point *point)
{
	const struct release *release = point->release;
	const struct pin_event *pin = point->pin;
	int64_t *traits = point->traits;
	uint64_t major = version_major(release->version);

	if (text_equal(release->version, pin->version) && major <= INT64_MAX / 4 &&
	    (!release->module_version || text_equal(release->module_version, pin->version))) {
		traits[TRAIT_SHAPE] = SHAPE_PLAIN;
		traits[TRAIT_MODULE] = 4 * (int64_t)major + (release->module_version ? 2 : 0) +
				       (pin->pin && strstr(pin->pin, "+incompatible"));
	}
	traits[TRAIT_PLACE] = release - point->upstream->releases.at;
	traits[TRAIT_DATE] = release->tag.date;
	traits[TRAIT_COUNTS] = release->counts;
	traits[TRAIT_IS_COMMIT] = pin->kind == PIN_COMMIT;
	traits[TRAIT_PRERELEASE] = point->upstream->ordering->is_prerelease(pin->version)
					   ? release->tag.date
					   : INT64_MAX;
}

struct point point_at(const struct upstream *upstream, const struct pin_event *pin,
		      const struct release *release)
{
	struct point point = { upstream, pin, release, { [TRAIT_SHAPE] = SHAPE_UNIQUE } };

	if (release)
		fill_traits(&point);
	return point;
}

struct point point_of(const struct upstream *upstream, const struct pin_event *pin)
{
	const struct release *named;

	if (!pin->version)
		return (struct point){ upstream, pin, .traits[TRAIT_SHAPE] = SHAPE_NO_VERSION };
	named = pin->pin ? upstream_tagged(upstream, pin->version, pin->pin) : NULL;
	if (!named || !text_equal(named->version, pin->version))
		named = upstream_release(upstream, pin->version);
	return point_at(upstream, pin, named);
}

static void narrow(const struct point *point, enum trait trait, int64_t low, int64_t high)
{
	struct scope *scope = point->scope;

	if (scope && low > scope->low[trait])
		scope->low[trait] = low;
	if (scope && high < scope->high[trait])
		scope->high[trait] = high;
}

/* No other point is known to give the same answer. */
static void close_scope(const struct point *point)
{
	narrow(point, TRAIT_SHAPE, INT64_MAX, INT64_MIN);
}

void point_open_scope(struct point *point, struct scope *scope)
{
	point->scope = scope;
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
		scope->low[trait] = INT64_MIN;
		scope->high[trait] = INT64_MAX;
	}
	point_note_trait(point, TRAIT_SHAPE);
	if (point->traits[TRAIT_SHAPE] == SHAPE_UNIQUE)
		close_scope(point);
}

void point_note_trait(const struct point *point, enum trait trait)
{
	narrow(point, trait, point->traits[trait], point->traits[trait]);
}

void point_note_side(const struct point *point, enum trait trait, int64_t value)
{
	if (point->traits[trait] < value)
		narrow(point, trait, INT64_MIN, value - 1);
	else
		narrow(point, trait, value, INT64_MAX);
}

void point_note_run(const struct point *point, struct release_run run)
{
	int64_t first, end;

	if (!point->release)
		return;
	first = run.at - point->upstream->releases.at;
	end = first + (int64_t)run.len;
	point_note_side(point, TRAIT_PLACE, first);
	point_note_side(point, TRAIT_PLACE, end);
	if (first <= point->traits[TRAIT_PLACE] && point->traits[TRAIT_PLACE] < end)
		point_note_trait(point, TRAIT_PLACE);
}

bool point_is_prerelease(const struct point *point)
{
	point_note_side(point, TRAIT_PRERELEASE, INT64_MAX);
	return point->upstream->ordering->is_prerelease(point->pin->version);
}

bool point_shares_branch(const struct point *point, const char *version)
{
	if (point->scope && point->release) {
		struct release_run branch = upstream_branch(point->upstream, version);
		int64_t first = branch.at - point->upstream->releases.at;

		point_note_side(point, TRAIT_PLACE, first);
		point_note_side(point, TRAIT_PLACE, first + (int64_t)branch.len);
	}
	return point->upstream->ordering->shares_branch(point->pin->version, version);
}

bool point_is_among(const struct point *point, const struct stretches *releases)
{
	struct stretch around;
	bool is_among = stretches_have(releases, (size_t)point->traits[TRAIT_PLACE], &around);

	narrow(point, TRAIT_PLACE, (int64_t)around.first, (int64_t)around.last);
	return is_among;
}

int point_compare_place(const struct point *point, const struct release *other)
{
	point_note_run(point, (struct release_run){ other, 1 });
	return (point->release > other) - (point->release < other);
}

bool commit_is(const struct commit_id *a, const struct commit_id *b)
{
	return strcmp(a->hex, b->hex) == 0;
}

static enum answer answer_of(bool is_so)
{
	return is_so ? YES : NO;
}

enum answer point_holds(const struct point *point, const char *commit, bool strictly)
{
	const struct advisory_commit *named = upstream_advisory_commit(point->upstream, commit);
	const struct pin_event *pin = point->pin;

	if (!named || (pin->kind != PIN_COMMIT && !point->release))
		return MAYBE;
	if (pin->kind == PIN_COMMIT) {
		close_scope(point);
		return answer_of(!(strictly && commit_is(&pin->engine_commit, &named->commit)) &&
				 strs_has(&pin->holds, commit));
	}
	point_note_trait(point, TRAIT_IS_COMMIT);
	return answer_of(!(strictly && point_is_among(point, &named->tagged_as)) &&
			 point_is_among(point, &named->held_by));
}

enum answer point_leads_to(const struct point *point, const char *commit)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const struct advisory_commit *named = upstream_advisory_commit(point->upstream, commit);
	enum answer holds = point_holds(point, commit, false);

	if (holds != NO)
		return answer_not(holds);
	if (named->depth == 0)
		return MAYBE;
	if (point->pin->kind != PIN_COMMIT)
		return answer_of(point_is_among(point, &named->holds));
	return answer_of(
		strs_has(&point->pin->holds, arena_printf(&arena, ANCESTORS_OF "%s", commit)));
}
