#include "pins/lag/range.h"

/* A commit that starts or ends a span, where it stands among the releases. */
struct mark {
	const struct advisory_commit *advisory_commit; /* NULL for none */
	const struct release *release;		       /* the lowest that holds it */
};

static struct mark mark_of(const struct upstream *upstream, const char *commit)
{
	const struct advisory_commit *advisory_commit =
		commit ? upstream_advisory_commit(upstream, commit) : NULL;

	if (!advisory_commit || advisory_commit->held_by.len == 0)
		return (struct mark){ 0 };
	return (struct mark){ advisory_commit,
			      &upstream->releases.at[advisory_commit_first(advisory_commit)] };
}

static bool is_tagged(struct mark mark)
{
	return mark.advisory_commit &&
	       commit_is(&mark.advisory_commit->commit, &mark.release->tag.commit);
}

static bool release_holds(const struct point *point, const struct release *release,
			  struct mark mark)
{
	struct stretch around;

	return stretches_have(&mark.advisory_commit->held_by,
			      (size_t)(release - point->upstream->releases.at), &around);
}

static bool own_release_holds(const struct point *point, struct mark mark)
{
	return point_is_among(point, &mark.advisory_commit->held_by);
}

/* As strcmp, for the point's release and the mark's. A point is below a mark that is none. */
static int compare_to_mark(const struct point *point, struct mark mark)
{
	return mark.advisory_commit ? point_compare_place(point, mark.release) : -1;
}

/* The bounds of a record's commit ranges that are nearest to a release, in the order of versions.
 */
struct neighbours {
	struct mark end_below, end_above, start_below, start_above;
};

static void note_neighbour(struct mark mark, bool is_below, struct mark *below, struct mark *above)
{
	struct mark *nearest = is_below ? below : above;

	if (mark.advisory_commit &&
	    (!nearest->advisory_commit || (mark.release > nearest->release) == is_below))
		*nearest = mark;
}

static struct neighbours neighbours_of(const struct record *record, const struct point *point)
{
	struct neighbours near = { 0 };

	VEC_EACH(span, &record->spans) {
		struct mark mark;

		if (span->kind != SPAN_COMMITS || span->verdict != VERDICT_AFFECTED)
			continue;
		mark = mark_of(point->upstream, span->from);
		note_neighbour(mark, compare_to_mark(point, mark) >= 0, &near.start_below,
			       &near.start_above);
		VEC_EACH(bound, &span->fixed) {
			mark = mark_of(point->upstream, *bound);
			note_neighbour(mark, compare_to_mark(point, mark) >= 0, &near.end_below,
				       &near.end_above);
		}
		VEC_EACH(bound, &span->last) {
			mark = mark_of(point->upstream, *bound);
			note_neighbour(mark, compare_to_mark(point, mark) > 0, &near.end_below,
				       &near.end_above);
		}
	}
	return near;
}

/* The highest end of a span that follows its start; none if there is none, or one is unreleased. */
static struct mark highest_end(const struct record *record, const struct upstream *upstream,
			       const struct span *span)
{
	bool is_last = span->fixed.len == 0;
	struct mark highest = { 0 };

	VEC_EACH(bound, is_last ? &span->last : &span->fixed) {
		struct mark end = mark_of(upstream, *bound);

		if (!end.advisory_commit)
			return end;
		if (span_ends_at(record, upstream, span, *bound, is_last) == YES &&
		    (!highest.advisory_commit || end.release > highest.release))
			highest = end;
	}
	return highest;
}

/*
 * The point lacks a span's fix, but that may be on another release branch, and then no later branch
 * ever holds it. osv.dev makes such ranges from versions, with the commits of their tags, and looks
 * only at the branches that hold them.
 */
static enum answer is_still_inside(const struct point *point, struct mark lacked,
				   const struct neighbours *near)
{
	struct mark start = near->start_below, end = near->end_below, next = near->end_above;
	bool next_has_start = near->start_above.advisory_commit && next.advisory_commit &&
			      near->start_above.release <= next.release;
	bool is_later;

	if (!lacked.advisory_commit || !end.advisory_commit ||
	    (start.advisory_commit && start.release > end.release))
		return YES;
	/* Its own line has a fix, and the one that it lacks is the same fix on another. */
	if (own_release_holds(point, end)) {
		bool is_apart = compare_to_mark(point, lacked) > 0 ||
				(point_shares_branch(point, end.release->version) &&
				 !release_holds(point, lacked.release, end));

		return is_apart && start.release != end.release ? NO : YES;
	}
	if (next.advisory_commit && !next_has_start)
		return YES;
	point_note_side(point, TRAIT_DATE, end.release->tag.date);
	is_later = point->release->tag.date >= end.release->tag.date;
	if (is_tagged(end))
		return is_later ? NO : MAYBE;
	return is_later ? MAYBE : YES;
}

/* Likewise, a start on one release branch is in none of the next, whether or not a fix is out. */
static bool may_have_started(const struct point *point, const struct neighbours *near)
{
	struct mark start = near->start_below, end = near->end_above;

	return start.advisory_commit && !own_release_holds(point, start) &&
	       !(end.advisory_commit && release_holds(point, end.release, start)) &&
	       !(near->end_below.advisory_commit && near->end_below.release >= start.release);
}

static enum answer is_inside_across_branches(const struct record *record, const struct point *point,
					     const struct span *span)
{
	enum answer inside = span_holds(record, point, span);
	struct neighbours near;

	if (span->kind != SPAN_COMMITS || span->verdict != VERDICT_AFFECTED || !point->release ||
	    span->limits.len > 0)
		return inside;
	near = neighbours_of(record, point);
	if (inside == YES)
		return is_still_inside(point, highest_end(record, point->upstream, span), &near);
	return span_is_behind(record, point, span) == NO && may_have_started(point, &near) ? MAYBE
											   : inside;
}

static bool has_version_ranges(const struct record *record)
{
	VEC_EACH(span, &record->spans) {
		if (span->kind == SPAN_VERSIONS && span->verdict != VERDICT_UNKNOWN)
			return true;
	}
	return false;
}

bool range_names_fix(const struct record *record, const struct point *point)
{
	VEC_EACH(span, &record->spans) {
		if (span->kind == SPAN_VERSIONS && span->verdict == VERDICT_AFFECTED &&
		    span->fixed.len > 0 && span_compare(point, span, span->fixed.at[0]) == 0)
			return true;
	}
	return false;
}

/* Whether the span's fix is a Go pseudo-version, and the point has its commit. */
static bool holds_named_commit(const struct point *point, const struct span *span)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *commit =
		span->fixed.len > 0
			? ordering_commit(&arena, point->upstream->ordering, span->fixed.at[0])
			: NULL;

	return commit && point_holds(point, commit, false) == YES;
}

/* A fix may have been backported under another id, so to lack these commits proves nothing. */
static bool holds_every_fix(const struct record *record, const struct point *point)
{
	VEC_EACH(fix, &record->fixes) {
		if (point_holds(point, *fix, false) != YES)
			return false;
	}
	return record->fixes.len > 0;
}

bool range_proves_fix(const struct record *record, const struct point *point)
{
	VEC_EACH(span, &record->spans) {
		if (span->verdict == VERDICT_AFFECTED &&
		    (span->kind == SPAN_COMMITS ? span_holds(record, point, span) == NO
						: holds_named_commit(point, span)))
			return true;
	}
	return range_names_fix(record, point) || holds_every_fix(record, point);
}

static bool is_in_gap(const struct record *record, const struct point *point)
{
	return has_version_ranges(record) && point_is_prerelease(point) &&
	       !range_names_fix(record, point);
}

/*
 * The commits that a pin adds to its release can bring the fix, or the bug. And a pre-release can
 * fall in the gap between two ranges of versions, where only commits can tell.
 */
static bool is_decided_by_commits(const struct record *record, const struct point *point,
				  enum verdict *verdict)
{
	struct pin_event base_pin = { .kind = PIN_RELEASE, .version = point->pin->version };
	struct point base = *point;
	enum answer now = NO, before = NO;

	base.pin = &base_pin;
	VEC_EACH(span, &record->spans) {
		if (span->kind == SPAN_COMMITS && span->verdict == VERDICT_AFFECTED) {
			now = answer_or(now, span_holds(record, point, span));
			before = answer_or(before, span_holds(record, &base, span));
		}
	}
	if (now == MAYBE ||
	    !(before == answer_not(now) || (now == YES && is_in_gap(record, point))))
		return false;
	*verdict = now == YES ? VERDICT_AFFECTED : VERDICT_CLEAR;
	return true;
}

/* NULL if only pre-releases hold it, or none. */
static const struct release *lowest_holder(const struct upstream *upstream, struct mark mark)
{
	if (!mark.advisory_commit)
		return NULL;
	VEC_EACH(stretch, &mark.advisory_commit->held_by) {
		for (size_t i = stretch->first; i <= stretch->last; i++) {
			if (upstream->releases.at[i].counts)
				return &upstream->releases.at[i];
		}
	}
	return NULL;
}

/* Whether a span of commits starts at a release that the record's versions leave out. */
static bool adds_to_versions(const struct record *record, const struct upstream *upstream,
			     const struct span *commits)
{
	const struct release *release = lowest_holder(upstream, mark_of(upstream, commits->from));
	struct pin_event pin = { .kind = PIN_RELEASE };
	struct point point;

	if (!release)
		return false;
	pin.version = release->version;
	point = point_at(upstream, &pin, release);
	VEC_EACH(span, &record->spans) {
		if (span->kind == SPAN_VERSIONS && span_holds(record, &point, span) != NO)
			return false;
	}
	return span_holds(record, &point, commits) == YES;
}

/* `record` is one part of `whole`, which alone knows all the Go modules that there are. */
static enum verdict judge_part(const struct record *whole, const struct record *record,
			       const struct point *point)
{
	/* Backports have other ids, so where a record gives versions too, they decide. */
	bool by_version = has_version_ranges(record);
	enum verdict verdict = record->otherwise;

	if (holds_every_fix(record, point))
		return VERDICT_CLEAR;
	if (is_decided_by_commits(record, point, &verdict))
		return verdict;
	VEC_EACH(span, &record->spans) {
		enum answer inside =
			by_version && span->kind == SPAN_COMMITS &&
					!adds_to_versions(record, point->upstream, span)
				? NO
				: is_inside_across_branches(span->module ? whole : record, point,
							    span);

		if (inside == YES)
			return span->verdict;
		if (inside == MAYBE && span->verdict != verdict)
			verdict = VERDICT_UNKNOWN;
	}
	/* Even where all else is "unknown", a record that names the fix vouches for what follows
	 * it. */
	if (verdict == VERDICT_UNKNOWN && record->otherwise == VERDICT_UNKNOWN &&
	    !record->problem && by_version && range_is_fixed_by(record, point))
		return VERDICT_CLEAR;
	return verdict;
}

enum verdict range_judge(const struct record *record, const struct point *point)
{
	enum verdict worst = VERDICT_CLEAR;
	struct record part = *record;

	for (size_t first = 0, end = 0; end <= record->spans.len; end++) {
		enum verdict verdict;

		if (end < record->spans.len && record->spans.at[end].kind != SPAN_PART)
			continue;
		if (first > 0) {
			part.otherwise = record->spans.at[first - 1].verdict;
			part.spans.at = record->spans.at + first;
		}
		part.spans.len = end - first;
		verdict = judge_part(record, &part, point);
		if (verdict != VERDICT_CLEAR && worst != VERDICT_AFFECTED)
			worst = verdict;
		first = end + 1;
	}
	return worst;
}

bool range_is_behind(const struct record *record, const struct point *point)
{
	VEC_EACH(span, &record->spans) {
		if (span->verdict == VERDICT_AFFECTED
			    ? span_is_behind(record, point, span) == YES
			    : record->otherwise == VERDICT_AFFECTED && span->from &&
				      span_holds(record, point, span) == YES)
			return true;
	}
	return holds_every_fix(record, point);
}

bool range_is_fixed_by(const struct record *record, const struct point *point)
{
	bool by_version = has_version_ranges(record), past_all = true, past_own = false;

	if (range_names_fix(record, point))
		return true;
	VEC_EACH(span, &record->spans) {
		bool past;

		if (span->verdict != VERDICT_AFFECTED || span->kind == SPAN_PART ||
		    (by_version && span->kind == SPAN_COMMITS))
			continue;
		past = span_is_behind(record, point, span) == YES;
		past_all &= past;
		past_own |= past && (span->kind == SPAN_COMMITS ||
				     (span->kind == SPAN_VERSIONS &&
				      point_shares_branch(point, span_end(span))));
	}
	if (!past_own && !(past_all && range_is_behind(record, point)))
		return false;
	point_note_trait(point, TRAIT_COUNTS);
	return !point->release || point->release->counts;
}

static void describe_bound(struct arena *arena, const struct span *span, const char *sign,
			   const char *bound, struct strs *words)
{
	if (bound)
		strs_add(arena, words,
			 arena_printf(arena, "%s%.*s", sign, span->kind == SPAN_COMMITS ? 12 : 60,
				      text_replace(arena, bound, SERIES_END, ".x")));
}

const char *range_describe(struct arena *arena, const struct record *record)
{
	bool by_version = has_version_ranges(record);
	struct strs ranges = { 0 };

	VEC_EACH(span, &record->spans) {
		struct strs words = { 0 };

		if (span->verdict != VERDICT_AFFECTED || span->kind == SPAN_PART ||
		    (by_version && span->kind == SPAN_COMMITS) || ranges.len > 12)
			continue;
		describe_bound(arena, span, span->kind == SPAN_LISTED ? "=" : ">=", span->from,
			       &words);
		describe_bound(arena, span, ">", span->above, &words);
		VEC_EACH(bound, &span->fixed)
			describe_bound(arena, span, "<", *bound, &words);
		VEC_EACH(bound, &span->last)
			describe_bound(arena, span, "<=", span->kind == SPAN_LISTED ? NULL : *bound,
				       &words);
		VEC_EACH(bound, &span->limits)
			describe_bound(arena, span, "limit ", *bound, &words);
		strs_add(arena, &ranges,
			 ranges.len == 12 ? "..."
			 : words.len	  ? strs_join(arena, &words, " ")
					  : "all versions");
	}
	return ranges.len ? strs_join(arena, &ranges, " | ")
			  : arena_printf(arena, "what %s leaves affected", record->id);
}
