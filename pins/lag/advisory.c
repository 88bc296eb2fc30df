#include "pins/lag/advisory.h"

#include <string.h>

#include "base/date.h"
#include "pins/lag/range.h"
#include "pins/versions/version.h"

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

/* The earliest of `earliest`, which may be NULL, and the fixed releases among `candidates`. */
static const struct release *earliest_tag(const struct advisory *advisory,
					  const struct upstream *upstream,
					  struct release_run candidates, bool must_be_named,
					  const struct release *earliest)
{
	VEC_EACH(release, &candidates) {
		if ((!earliest || release->tag.date < earliest->tag.date ||
		     (release->tag.date == earliest->tag.date && release < earliest)) &&
		    is_fixed_release(advisory, upstream, release->version, must_be_named))
			earliest = release;
	}
	return earliest;
}

static struct release_run all_releases(const struct upstream *upstream)
{
	return (struct release_run){ upstream->releases.at, upstream->releases.len };
}

static const struct release *earliest_named_tag(const struct advisory *advisory,
						const struct upstream *upstream)
{
	const struct release *earliest = NULL;

	VEC_EACH(ref, &advisory->records) {
		VEC_EACH(span, &ref->record->spans) {
			struct release_run candidates;

			if (span->kind != SPAN_VERSIONS || span->fixed.len == 0)
				continue;
			/* A tag of a module /vN need not have the numbers of its version there. */
			candidates = span->module > 1
					     ? all_releases(upstream)
					     : upstream_numbered(upstream, span->fixed.at[0]);
			earliest = earliest_tag(advisory, upstream, candidates, true, earliest);
		}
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
	const struct release *tagged = earliest_named_tag(advisory, upstream);

	/* An undated release above a tag is taken to be later. Citations allow no such guess. */
	if (cited->name && (!tagged || date_to_day(cited->date) < date_to_day(tagged->tag.date)))
		return undated ? unknown : *cited;
	if (!tagged)
		tagged = earliest_tag(advisory, upstream, all_releases(upstream), false, NULL);
	if (!tagged || (undated && version_compare(undated, tagged->version) < 0))
		return unknown;
	return (struct fix){ tagged->tag.name, tagged->tag.date };
}

/* A record about several advisories describes this one only in what its own records leave out. */
static void describe(struct advisory *advisory, bool from_shared)
{
	bool has_day = advisory->disclosed_on != NULL;

	VEC_EACH(ref, &advisory->records) {
		const struct record *record = ref->record;

		if ((ref->others.len > 0) != from_shared)
			continue;
		if (record->published && !has_day &&
		    (!advisory->disclosed_on ||
		     strcmp(record->published, advisory->disclosed_on) < 0))
			advisory->disclosed_on = record->published;
		advisory->summary = advisory->summary ? advisory->summary : record->summary;
		advisory->impact = advisory->impact ? advisory->impact : record->impact;
	}
}

static void complete(struct advisory *advisory, const struct upstream *upstream, int64_t day)
{
	struct untagged untagged = find_untagged(advisory, upstream, day);

	describe(advisory, false);
	describe(advisory, true);
	/* This comes first: it judges tags by their ranges alone, before any day is known. */
	advisory->fix = first_fix(advisory, upstream, &untagged);
	advisory->has_undated_fix = untagged.lowest_undated != NULL;
	advisory->lock_lacks_fix = advisory->has_undated_fix || untagged.any_past_lock;
}

struct advisories advisories_of(struct arena *arena, const struct upstream *upstream, int64_t day)
{
	struct bugs bugs = bugs_of(arena, &upstream->records);
	struct advisories all = { 0 };

	VEC_EACH(ref, &bugs) {
		struct advisory advisory = { ref->bug->id, ref->bug->names,
					     .records = ref->bug->records };

		complete(&advisory, upstream, day);
		*VEC_PUSH(arena, &all) = advisory;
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

/* A record that gives each verdict on a point; NULL where none does. */
struct votes {
	const struct record *says[VERDICT_UNKNOWN + 1];
};

/* Those of the records that are about one bug alone. */
static struct votes own_votes(const struct record_refs *records, const struct point *point)
{
	struct votes votes = { 0 };

	VEC_EACH(ref, records) {
		if (ref->others.len == 0)
			votes.says[range_judge(ref->record, point)] = ref->record;
	}
	return votes;
}

static bool may_be_open_to_others(const struct record_ref *shared, const struct point *point)
{
	VEC_EACH(other, &shared->others) {
		struct votes votes = own_votes(&other->bug->records, point);

		if (votes.says[VERDICT_AFFECTED] || !votes.says[VERDICT_CLEAR])
			return true;
	}
	return false;
}

/* A record about several bugs calls a version affected if it has any, which may be another. */
static struct votes all_votes(const struct advisory *advisory, const struct point *point)
{
	struct votes own = own_votes(&advisory->records, point), votes = own;

	VEC_EACH(ref, &advisory->records) {
		enum verdict verdict;

		if (ref->others.len == 0)
			continue;
		verdict = range_judge(ref->record, point);
		if (verdict == VERDICT_AFFECTED
			    ? !own.says[VERDICT_CLEAR] || !may_be_open_to_others(ref, point)
			    : !own.says[VERDICT_AFFECTED])
			votes.says[verdict] = ref->record;
	}
	return votes;
}

static const char *why_unknown(struct arena *arena, const struct record *record,
			       const char *version)
{
	if (record->package && !record->problem)
		return arena_printf(
			arena,
			"%s leaves %s in doubt: it also names %.200s, which may be this engine; "
			"list those that are in 'packages'",
			record->id, version, record->package);
	if (record->spans.len > 0 && !record->problem)
		return arena_printf(arena, "%s gives %s, which leaves %s in doubt", record->id,
				    range_describe(arena, record), version);
	return arena_printf(arena, "%s gives no usable range for %s%s%s", record->id, version,
			    record->problem ? ": " : "", record->problem ? record->problem : "");
}

static struct judgement judge_point(struct arena *arena, const struct advisory *advisory,
				    const struct point *point)
{
	struct votes votes = all_votes(advisory, point);
	const struct record *affected = votes.says[VERDICT_AFFECTED],
			    *clear = votes.says[VERDICT_CLEAR];
	const char *version = point->pin->version;
	struct judgement judgement = { VERDICT_UNKNOWN };
	bool is_in_doubt;

	VEC_EACH(ref, &advisory->records)
		judgement.has_fix |= range_is_behind(ref->record, point);
	is_in_doubt = clear && judgement.has_fix && may_predate_fix(advisory, point);
	if (affected && clear && !is_in_doubt) {
		judgement.reason =
			arena_printf(arena, "records conflict: %s has %s affected, and %s does not",
				     affected->id, version, clear->id);
	} else if (affected) {
		judgement.verdict = VERDICT_AFFECTED;
		judgement.reason = arena_printf(arena, "%s is in %s", version,
						range_describe(arena, affected));
	} else if (is_in_doubt) {
		judgement.reason = arena_printf(
			arena, "%s is outside the range, but may be older than the fix", version);
	} else if (clear) {
		judgement.verdict = VERDICT_CLEAR;
		judgement.reason = arena_printf(
			arena, "%s%s is outside %s", version,
			point->pin->kind == PIN_COMMIT ? " with its added commits" : "",
			range_describe(arena, clear));
	} else if (votes.says[VERDICT_UNKNOWN]) {
		judgement.reason = why_unknown(arena, votes.says[VERDICT_UNKNOWN], version);
	}
	return judgement;
}

struct judgement advisory_judge(struct arena *arena, const struct advisory *advisory,
				const struct upstream *upstream, const struct pin_event *pin)
{
	struct point point;

	if (!pin->version)
		return (struct judgement){ VERDICT_UNKNOWN,
					   .reason =
						   pin->kind == PIN_REMOVED ? "the pin was removed"
						   : pin->kind == PIN_BRANCH
							   ? "the pin is a branch"
							   : "the pin cannot be placed upstream" };
	point = point_of(upstream, pin);
	return judge_point(arena, advisory, &point);
}
