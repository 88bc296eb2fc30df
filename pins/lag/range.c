#include "pins/lag/range.h"

#include <string.h>

#include "pins/version.h"

/* In this order, so that "and" is the lesser of two answers and "or" the greater. */
enum answer {
	NO,
	MAYBE,
	YES,
};

static enum answer both(enum answer a, enum answer b)
{
	return a < b ? a : b;
}

static enum answer either(enum answer a, enum answer b)
{
	return a > b ? a : b;
}

static enum answer opposite(enum answer answer)
{
	return (enum answer)(YES - answer);
}

struct point point_of(const struct upstream *upstream, const struct pin_event *pin)
{
	const struct release *named =
		pin->pin ? upstream_tagged(upstream, pin->version, pin->pin) : NULL;

	if (!named || !text_equal(named->version, pin->version))
		named = upstream_release(upstream, pin->version);
	return (struct point){ upstream, pin, named };
}

static size_t index_of(const struct point *point)
{
	return (size_t)(point->release - point->upstream->releases.at);
}

static bool is_same_commit(const struct commit_id *a, const struct commit_id *b)
{
	return strcmp(a->hex, b->hex) == 0;
}

/* NULL if it is not known. */
static const struct commit_id *commit_of(const struct point *point)
{
	if (point->pin->kind == PIN_COMMIT)
		return &point->pin->engine_commit;
	return point->release ? &point->release->tag.commit : NULL;
}

/* Whether the point has a commit among its ancestors; with `strictly`, other than as itself. */
static enum answer holds(const struct point *point, const char *commit, bool strictly)
{
	const struct landmark *landmark = upstream_landmark(point->upstream, commit);

	if (!landmark || !commit_of(point))
		return MAYBE;
	if (strictly && is_same_commit(commit_of(point), &landmark->commit))
		return NO;
	if (point->pin->kind == PIN_COMMIT)
		return strs_has(&point->pin->holds, commit) ? YES : NO;
	return landmark->held_by[index_of(point)] ? YES : NO;
}

/* Whether the point is among a commit's ancestors, other than as that commit. */
static enum answer leads_to(const struct point *point, const char *commit)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const struct landmark *landmark = upstream_landmark(point->upstream, commit);

	if (holds(point, commit, false) == YES)
		return NO;
	if (!landmark || !landmark->holds || !commit_of(point))
		return MAYBE;
	if (point->pin->kind != PIN_COMMIT)
		return landmark->holds[index_of(point)] ? YES : NO;
	return strs_has(&point->pin->holds, arena_printf(&arena, ANCESTORS_OF "%s", commit)) ? YES
											     : NO;
}

static bool names_module(const struct record *record, uint64_t module)
{
	VEC_EACH(span, &record->spans) {
		if (span->module == module)
			return true;
	}
	return false;
}

/* As package_module(). Go puts a major version with no /vN of its own in the first module. */
static uint64_t module_of(const struct record *record, const struct point *point)
{
	uint64_t major = version_major(point->pin->version);

	if (point->pin->pin && strstr(point->pin->pin, "+incompatible"))
		return 1;
	if (point->release && point->release->module_version)
		return version_major(point->release->module_version);
	return major > 1 && names_module(record, major) ? major : 1;
}

/* Some records give a module /vN the numbers of a later major version. */
static bool outgrows_module(const struct span *span)
{
	return span_end(span) && version_major(span_end(span)) > span->module;
}

static bool is_in_module(const struct record *record, const struct point *point,
			 const struct span *span)
{
	uint64_t module = span->module ? module_of(record, point) : 0;
	uint64_t major = version_major(point->pin->version);
	const char *end = span_end(span);

	if (module == span->module)
		return true;
	if (span->module > 1)
		return outgrows_module(span) && major >= span->module;
	/* Many records leave the /vN out, so the first module's range stands unless one rules it
	 * out. */
	if (!end)
		return !names_module(record, module);
	return !text_ends_with(end, "+incompatible") || version_major(end) == module ||
	       major != module;
}

/* As strcmp, for the point's version and a bound of the span. */
static int compare_to_bound(const struct point *point, const struct span *span, const char *bound)
{
	const struct release *own = point->release, *named = NULL;
	const char *version = point->pin->version;

	if (own && own->module_version && span->module == version_major(own->module_version) &&
	    !outgrows_module(span))
		version = own->module_version;
	if (own && version_shares_numbers(version, bound))
		named = upstream_tagged(point->upstream, bound, bound);
	if (!named)
		return version_compare_to_bound(version, bound);
	/* Tags such as 1.2 and 1.2.0 compare equal, but the older is not the newer. */
	if (named > own && version_compare(version, named->version) == 0 &&
	    !is_same_commit(&named->tag.commit, &own->tag.commit))
		return -1;
	return version_compare_to_bound(version, named->version);
}

static enum answer reaches(const struct point *point, const struct span *span, const char *bound,
			   bool strictly)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *commit = span->kind == SPAN_COMMITS ? bound : version_commit(&arena, bound);

	/* A Go pseudo-version names a commit, and one that starts with 0.0.0 names nothing else. */
	if (commit && (commit == bound || text_after(bound, "0.0.0-")))
		return holds(point, commit, strictly);
	if (commit && holds(point, commit, strictly) == YES)
		return YES;
	return compare_to_bound(point, span, bound) >= strictly ? YES : NO;
}

/* A bug can come back, and then the commit that first fixed it does not end the second span. */
static enum answer follows_start(const struct record *record, const struct upstream *upstream,
				 const struct span *span, const char *bound, bool is_last)
{
	const struct landmark *start, *end;

	if (span->kind != SPAN_COMMITS || !span->from)
		return YES;
	start = upstream_landmark(upstream, span->from);
	end = upstream_landmark(upstream, bound);
	if (start && end && start->first != end->first)
		return end->first > start->first ? YES : NO;
	if (start && end && start->depth > 0 && end->depth > 0)
		return end->depth + is_last > start->depth ? YES : NO;
	return record_count_spans(record, SPAN_COMMITS) == 1 ? YES : MAYBE;
}

static enum answer passes_any(const struct record *record, const struct point *point,
			      const struct span *span, bool is_last)
{
	enum answer past = NO;

	VEC_EACH(bound, is_last ? &span->last : &span->fixed)
		past = either(past,
			      both(reaches(point, span, *bound, is_last),
				   follows_start(record, point->upstream, span, *bound, is_last)));
	return past;
}

static enum answer is_past(const struct record *record, const struct point *point,
			   const struct span *span)
{
	if (span->module > 1 && !is_in_module(record, point, span))
		return NO;
	return either(passes_any(record, point, span, true),
		      passes_any(record, point, span, false));
}

static enum answer is_within_limits(const struct point *point, const struct span *span)
{
	enum answer within = span->limits.len > 0 ? NO : YES;

	VEC_EACH(limit, &span->limits)
		within = either(within, span->kind == SPAN_COMMITS
						? leads_to(point, *limit)
						: opposite(reaches(point, span, *limit, false)));
	return within;
}

/* By the rules of the OSV schema. */
static enum answer is_inside(const struct record *record, const struct point *point,
			     const struct span *span)
{
	enum answer inside =
		both(opposite(is_past(record, point, span)), is_within_limits(point, span));

	if (span->from)
		inside = both(inside, reaches(point, span, span->from, false));
	if (span->above)
		inside = both(inside, reaches(point, span, span->above, true));
	return is_in_module(record, point, span) ? inside : NO;
}

/* A commit that starts or ends a span, where it stands among the releases. */
struct mark {
	const struct landmark *landmark; /* NULL for none */
	const struct release *release;	 /* the lowest that holds it */
};

static struct mark mark_of(const struct upstream *upstream, const char *commit)
{
	const struct landmark *landmark = commit ? upstream_landmark(upstream, commit) : NULL;

	if (!landmark || landmark->first >= upstream->releases.len)
		return (struct mark){ 0 };
	return (struct mark){ landmark, &upstream->releases.at[landmark->first] };
}

static bool is_tagged(struct mark mark)
{
	return mark.landmark && is_same_commit(&mark.landmark->commit, &mark.release->tag.commit);
}

static bool release_holds(const struct point *point, const struct release *release,
			  struct mark mark)
{
	return mark.landmark->held_by[release - point->upstream->releases.at];
}

/* The bounds of a record's commit ranges that are nearest to a release, in the order of versions.
 */
struct neighbours {
	struct mark end_below, end_above, start_below, start_above;
};

static void note_neighbour(struct mark mark, bool is_below, struct mark *below, struct mark *above)
{
	struct mark *nearest = is_below ? below : above;

	if (mark.landmark && (!nearest->landmark || (mark.release > nearest->release) == is_below))
		*nearest = mark;
}

static struct neighbours neighbours_of(const struct record *record, const struct point *point)
{
	const struct release *own = point->release;
	struct neighbours near = { 0 };

	VEC_EACH(span, &record->spans) {
		struct mark mark;

		if (span->kind != SPAN_COMMITS || span->verdict != VERDICT_AFFECTED)
			continue;
		mark = mark_of(point->upstream, span->from);
		note_neighbour(mark, mark.landmark && mark.release <= own, &near.start_below,
			       &near.start_above);
		VEC_EACH(bound, &span->fixed) {
			mark = mark_of(point->upstream, *bound);
			note_neighbour(mark, mark.landmark && mark.release <= own, &near.end_below,
				       &near.end_above);
		}
		VEC_EACH(bound, &span->last) {
			mark = mark_of(point->upstream, *bound);
			note_neighbour(mark, mark.landmark && mark.release < own, &near.end_below,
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

		if (!end.landmark)
			return end;
		if (follows_start(record, upstream, span, *bound, is_last) == YES &&
		    (!highest.landmark || end.release > highest.release))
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
	bool next_has_start = near->start_above.landmark && next.landmark &&
			      near->start_above.release <= next.release;
	bool is_later;

	if (!lacked.landmark || !end.landmark || (start.landmark && start.release > end.release))
		return YES;
	/* Its own line has a fix, and the one that it lacks is the same fix on another. */
	if (release_holds(point, point->release, end)) {
		bool is_apart = lacked.release < point->release ||
				(version_shares_branch(point->pin->version, end.release->version) &&
				 !release_holds(point, lacked.release, end));

		return is_apart && start.release != end.release ? NO : YES;
	}
	if (next.landmark && !next_has_start)
		return YES;
	is_later = point->release->tag.date >= end.release->tag.date;
	if (is_tagged(end))
		return is_later ? NO : MAYBE;
	return is_later ? MAYBE : YES;
}

/* Likewise, a start that is the tag of one release branch is in none of the next. */
static bool may_have_started(const struct point *point, const struct neighbours *near)
{
	struct mark start = near->start_below, end = near->end_above;

	return is_tagged(start) && end.landmark && !release_holds(point, end.release, start) &&
	       !(near->end_below.landmark && near->end_below.release >= start.release) &&
	       !(near->start_above.landmark && near->start_above.release <= end.release);
}

static enum answer is_inside_across_branches(const struct record *record, const struct point *point,
					     const struct span *span)
{
	enum answer inside = is_inside(record, point, span);
	struct neighbours near;

	if (span->kind != SPAN_COMMITS || span->verdict != VERDICT_AFFECTED || !point->release ||
	    !span_end(span) || span->limits.len > 0)
		return inside;
	near = neighbours_of(record, point);
	if (inside == YES)
		return is_still_inside(point, highest_end(record, point->upstream, span), &near);
	return is_past(record, point, span) == NO && may_have_started(point, &near) ? MAYBE
										    : inside;
}

static bool has_version_ranges(const struct record *record)
{
	return record_count_spans(record, SPAN_VERSIONS) > 0;
}

bool range_names_fix(const struct record *record, const struct point *point)
{
	VEC_EACH(span, &record->spans) {
		if (span->kind == SPAN_VERSIONS && span->verdict == VERDICT_AFFECTED &&
		    span->fixed.len > 0 && compare_to_bound(point, span, span->fixed.at[0]) == 0)
			return true;
	}
	return false;
}

/* Whether the span's fix is a Go pseudo-version, and the point has its commit. */
static bool holds_named_commit(const struct point *point, const struct span *span)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *commit = span->fixed.len > 0 ? version_commit(&arena, span->fixed.at[0]) : NULL;

	return commit && holds(point, commit, false) == YES;
}

/* A fix may have been backported under another id, so to lack these commits proves nothing. */
static bool holds_every_fix(const struct record *record, const struct point *point)
{
	VEC_EACH(fix, &record->fixes) {
		if (holds(point, *fix, false) != YES)
			return false;
	}
	return record->fixes.len > 0;
}

bool range_proves_fix(const struct record *record, const struct point *point)
{
	VEC_EACH(span, &record->spans) {
		if (span->verdict == VERDICT_AFFECTED &&
		    (span->kind == SPAN_COMMITS ? is_inside(record, point, span) == NO
						: holds_named_commit(point, span)))
			return true;
	}
	return range_names_fix(record, point) || holds_every_fix(record, point);
}

/*
 * The commits that a pin adds to its release can bring the fix, or the bug. And a pre-release can
 * fall in the gap between two ranges of versions, where only commits can tell.
 */
static bool is_decided_by_commits(const struct record *record, const struct point *point,
				  enum verdict *verdict)
{
	struct pin_event base_pin = { .kind = PIN_RELEASE, .version = point->pin->version };
	struct point base = { point->upstream, &base_pin, point->release };
	bool in_gap = version_is_prerelease(base_pin.version) && has_version_ranges(record) &&
		      !range_names_fix(record, point);
	enum answer now = NO, before = NO;

	VEC_EACH(span, &record->spans) {
		if (span->kind == SPAN_COMMITS && span->verdict == VERDICT_AFFECTED) {
			now = either(now, is_inside(record, point, span));
			before = either(before, is_inside(record, &base, span));
		}
	}
	if (now == MAYBE || !(before == opposite(now) || (now == YES && in_gap)))
		return false;
	*verdict = now == YES ? VERDICT_AFFECTED : VERDICT_CLEAR;
	return true;
}

/* Whether a span of commits starts at a release that the record's versions leave out. */
static bool adds_to_versions(const struct record *record, const struct upstream *upstream,
			     const struct span *commits)
{
	struct mark start = mark_of(upstream, commits->from);
	struct pin_event pin = { .kind = PIN_RELEASE };
	struct point point = { upstream, &pin };

	VEC_EACH(release, &upstream->releases) {
		if (start.landmark && !point.release && release->counts &&
		    release_holds(&point, release, start))
			point.release = release;
	}
	if (!point.release)
		return false;
	pin.version = point.release->version;
	VEC_EACH(span, &record->spans) {
		if (span->kind == SPAN_VERSIONS && is_inside(record, &point, span) != NO)
			return false;
	}
	return is_inside(record, &point, commits) == YES;
}

enum verdict range_judge(const struct record *record, const struct point *point)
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
				: is_inside_across_branches(record, point, span);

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

bool range_is_behind(const struct record *record, const struct point *point)
{
	VEC_EACH(span, &record->spans) {
		if (span->verdict == VERDICT_AFFECTED
			    ? is_past(record, point, span) == YES
			    : record->otherwise == VERDICT_AFFECTED && span->from &&
				      is_inside(record, point, span) == YES)
			return true;
	}
	return holds_every_fix(record, point);
}

bool range_is_fixed_by(const struct record *record, const struct point *point)
{
	const char *version = point->pin->version;
	bool by_version = has_version_ranges(record), past_all = true, past_own = false;

	VEC_EACH(span, &record->spans) {
		bool past = is_past(record, point, span) == YES;

		if (span->verdict != VERDICT_AFFECTED || (by_version && span->kind == SPAN_COMMITS))
			continue;
		past_all &= past;
		past_own |= past && (span->kind == SPAN_COMMITS ||
				     (span->kind == SPAN_VERSIONS &&
				      version_shares_branch(version, span_end(span))));
	}
	if (range_names_fix(record, point))
		return true;
	return (!point->release || point->release->counts) &&
	       (past_own || (past_all && range_is_behind(record, point)));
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

		if (span->verdict != VERDICT_AFFECTED ||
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
