#include "pins/lag/advisory.h"

#include <string.h>

#include "base/date.h"
#include "pins/lag/range.h"
#include "pins/version.h"

static void absorb(struct arena *arena, struct advisory *into, const struct advisory *other)
{
	VEC_EACH(name, &other->names)
		strs_add_unique(arena, &into->names, *name);
	VEC_EACH(ref, &other->records)
		*VEC_PUSH(arena, &into->records) = *ref;
}

/* A record can join two advisories that had no name in common. */
static void add_record(struct arena *arena, struct map *by_name, const struct record *record)
{
	struct advisory *joined = ARENA_NEW(arena, struct advisory);
	struct strs names = { 0 };

	strs_add(arena, &names, record->id);
	strs_add_all(arena, &names, record->aliases.at);
	VEC_EACH(name, &names) {
		struct advisory *known = map_get(by_name, *name);

		if (known) {
			absorb(arena, joined, known);
			*known = (struct advisory){ 0 };
		}
		strs_add_unique(arena, &joined->names, *name);
	}
	VEC_PUSH(arena, &joined->records)->record = record;
	VEC_EACH(name, &joined->names)
		map_put(arena, by_name, *name, joined);
}

static const char *best_name(const struct strs *sorted)
{
	static const char *const prefixes[] = { "CVE-", "GHSA-" };

	ARRAY_EACH(prefix, prefixes) {
		VEC_EACH(name, sorted) {
			if (text_after(*name, *prefix))
				return *name;
		}
	}
	return sorted->at[0];
}

static bool is_fixed_release(const struct advisory *advisory, const struct upstream *upstream,
			     const char *version, bool must_be_named)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct pin_event pin = { .kind = PIN_RELEASE, .version = version };
	struct point point = point_of(upstream, &pin);

	VEC_EACH(ref, &advisory->records) {
		if ((must_be_named ? range_names_fix : range_is_fixed_by)(ref->record, &point))
			return advisory_judge(&arena, advisory, upstream, &pin).verdict ==
			       VERDICT_CLEAR;
	}
	return false;
}

static const struct release *earliest_tag(const struct advisory *advisory,
					  const struct upstream *upstream, bool must_be_named)
{
	const struct release *earliest = NULL;

	VEC_EACH(release, &upstream->releases) {
		if ((!earliest || release->tag.date < earliest->tag.date) &&
		    is_fixed_release(advisory, upstream, release->version, must_be_named))
			earliest = release;
	}
	return earliest;
}

static bool is_above_all_releases(const struct upstream *upstream, int64_t day, const char *version)
{
	VEC_EACH(release, &upstream->releases) {
		if (release_is_out(release, day) && version_compare(release->version, version) >= 0)
			return false;
	}
	return true;
}

/* What is known of the versions that records name as fixed and that have no tag. */
struct untagged {
	struct fix earliest;	    /* of those that the set dates; no name if there is none */
	const char *lowest_undated; /* of the others; or NULL */
	bool any_past_lock;	    /* by its day, or by being above every release */
};

static void note_untagged(const struct advisory *advisory, const struct upstream *upstream,
			  int64_t day, const char *version, struct untagged *untagged)
{
	const struct release_date *cited = engine_release_date(upstream->engine, version);

	if (!cited) {
		if (!untagged->lowest_undated ||
		    version_compare(version, untagged->lowest_undated) < 0)
			untagged->lowest_undated = version;
		return;
	}
	if (date_to_day(cited->moment) <= day)
		untagged->any_past_lock |= cited->moment > upstream->tip.date ||
					   is_above_all_releases(upstream, day, version);
	/* Another record may hold that release to be affected. */
	if ((!untagged->earliest.name || cited->moment < untagged->earliest.date) &&
	    is_fixed_release(advisory, upstream, version, true))
		untagged->earliest = (struct fix){ version, cited->moment, cited->source };
}

static struct untagged find_untagged(const struct advisory *advisory,
				     const struct upstream *upstream, int64_t day)
{
	struct untagged untagged = { 0 };

	VEC_EACH(ref, &advisory->records) {
		VEC_EACH(span, &ref->record->spans) {
			const char *fixed = span->fixed.len ? span->fixed.at[0] : NULL;

			/* Go's pseudo-versions, which are never tags, read as pre-releases. */
			if (span->kind == SPAN_VERSIONS && span->verdict == VERDICT_AFFECTED &&
			    fixed && !version_is_prerelease(fixed) &&
			    !upstream_release(upstream, fixed))
				note_untagged(advisory, upstream, day, fixed, &untagged);
		}
	}
	return untagged;
}

/* The name is NULL if the fix is not out, or if a release without a date may have had it first. */
static struct fix first_fix(const struct advisory *advisory, const struct upstream *upstream,
			    const struct untagged *untagged)
{
	static const struct fix unknown;
	const struct fix *cited = &untagged->earliest;
	const char *undated = untagged->lowest_undated;
	/* A higher branch that a record leaves out may never have had the bug, so named fixes come
	 * first. */
	const struct release *tagged = earliest_tag(advisory, upstream, true);

	/* An undated release above a tag is taken to be later. Citations allow no such guess. */
	if (cited->name && (!tagged || date_to_day(cited->date) < date_to_day(tagged->tag.date)))
		return undated ? unknown : *cited;
	if (!tagged)
		tagged = earliest_tag(advisory, upstream, false);
	if (!tagged || (undated && version_compare(undated, tagged->version) < 0))
		return unknown;
	return (struct fix){ tagged->tag.name, tagged->tag.date };
}

static void complete(struct advisory *advisory, const struct upstream *upstream, int64_t day)
{
	struct untagged untagged = find_untagged(advisory, upstream, day);

	VEC_EACH(ref, &advisory->records) {
		const struct record *record = ref->record;

		if (record->published && (!advisory->disclosed_on ||
					  strcmp(record->published, advisory->disclosed_on) < 0))
			advisory->disclosed_on = record->published;
		advisory->summary = advisory->summary ? advisory->summary : record->summary;
		advisory->impact = advisory->impact ? advisory->impact : record->impact;
	}
	/* This comes first: it judges tags by their ranges alone, before any day is known. */
	advisory->fix = first_fix(advisory, upstream, &untagged);
	advisory->has_undated_fix = untagged.lowest_undated != NULL;
	advisory->lock_lacks_fix = advisory->has_undated_fix || untagged.any_past_lock;
}

struct advisories advisories_of(struct arena *arena, const struct upstream *upstream, int64_t day)
{
	struct advisories all = { 0 };
	struct map by_name = { 0 };
	struct strs names;

	VEC_EACH(record, &upstream->records) {
		if (!record->skipped)
			add_record(arena, &by_name, record);
	}
	names = map_keys(arena, &by_name);
	VEC_EACH(name, &names) {
		struct advisory *advisory = map_get(&by_name, *name);

		strs_sort(&advisory->names);
		advisory->id = best_name(&advisory->names);
		if (strcmp(advisory->id, *name) == 0) {
			complete(advisory, upstream, day);
			*VEC_PUSH(arena, &all) = *advisory;
		}
	}
	return all;
}

/* A cited fix may have come at any time of its day. */
static bool is_tagged_since(const struct release *release, const struct fix *fix)
{
	return release && fix->name &&
	       release->tag.date >= fix->date + (fix->source ? SECONDS_PER_DAY : 0);
}

/* A pre-release of the next version is above every range, even if it was cut before the fix. */
static bool may_predate_fix(const struct advisory *advisory, const struct point *point)
{
	bool is_fixed = advisory->fix.name || advisory->has_undated_fix;

	if (!is_fixed || !version_is_prerelease(point->pin->version) ||
	    is_tagged_since(point->release, &advisory->fix))
		return false;
	VEC_EACH(ref, &advisory->records) {
		if (range_proves_fix(ref->record, point))
			return false;
	}
	return true;
}

struct judgement advisory_judge(struct arena *arena, const struct advisory *advisory,
				const struct upstream *upstream, const struct pin_event *pin)
{
	const struct record *says[] = {
		[VERDICT_AFFECTED] = NULL, [VERDICT_CLEAR] = NULL, [VERDICT_UNKNOWN] = NULL
	};
	struct judgement judgement = { VERDICT_UNKNOWN };
	struct point point;

	if (!pin->version) {
		judgement.reason = pin->kind == PIN_REMOVED  ? "the pin was removed"
				   : pin->kind == PIN_BRANCH ? "the pin is a branch"
							     : "the pin cannot be placed upstream";
		return judgement;
	}
	point = point_of(upstream, pin);
	VEC_EACH(ref, &advisory->records) {
		says[range_judge(ref->record, &point)] = ref->record;
		judgement.has_fix |= range_is_behind(ref->record, &point);
	}
	if (says[VERDICT_AFFECTED] && says[VERDICT_CLEAR]) {
		judgement.reason = arena_printf(
			arena, "records conflict: %s has %s affected, and %s does not",
			says[VERDICT_AFFECTED]->id, pin->version, says[VERDICT_CLEAR]->id);
	} else if (says[VERDICT_AFFECTED]) {
		judgement.verdict = VERDICT_AFFECTED;
		judgement.reason = arena_printf(arena, "%s is in %s", pin->version,
						range_describe(arena, says[VERDICT_AFFECTED]));
	} else if (says[VERDICT_CLEAR] && judgement.has_fix && may_predate_fix(advisory, &point)) {
		judgement.reason = arena_printf(
			arena, "%s is outside the range, but may be older than the fix",
			pin->version);
	} else if (says[VERDICT_CLEAR]) {
		judgement.verdict = VERDICT_CLEAR;
		judgement.reason =
			arena_printf(arena, "%s%s is outside %s", pin->version,
				     pin->kind == PIN_COMMIT ? " with its added commits" : "",
				     range_describe(arena, says[VERDICT_CLEAR]));
	} else if (says[VERDICT_UNKNOWN]) {
		const struct record *record = says[VERDICT_UNKNOWN];

		judgement.reason = arena_printf(
			arena, "%s gives no usable range for %s%s%s", record->id, pin->version,
			record->problem ? ": " : "", record->problem ? record->problem : "");
	}
	return judgement;
}
