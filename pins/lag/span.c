#include "pins/lag/span.h"

#include <string.h>

#include "pins/versions/version.h"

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

bool commit_is(const struct commit_id *a, const struct commit_id *b)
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

enum answer point_holds(const struct point *point, const char *commit, bool strictly)
{
	const struct advisory_commit *advisory_commit =
		upstream_advisory_commit(point->upstream, commit);

	if (!advisory_commit || !commit_of(point))
		return MAYBE;
	if (strictly && commit_is(commit_of(point), &advisory_commit->commit))
		return NO;
	if (point->pin->kind == PIN_COMMIT)
		return strs_has(&point->pin->holds, commit) ? YES : NO;
	return advisory_commit->held_by[index_of(point)] ? YES : NO;
}

/* Whether the point is among a commit's ancestors, other than as that commit. */
static enum answer leads_to(const struct point *point, const char *commit)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const struct advisory_commit *advisory_commit =
		upstream_advisory_commit(point->upstream, commit);

	if (point_holds(point, commit, false) == YES)
		return NO;
	if (!advisory_commit || !advisory_commit->holds || !commit_of(point))
		return MAYBE;
	if (point->pin->kind != PIN_COMMIT)
		return advisory_commit->holds[index_of(point)] ? YES : NO;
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

int span_compare(const struct point *point, const struct span *span, const char *bound)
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
	    !commit_is(&named->tag.commit, &own->tag.commit))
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
		return point_holds(point, commit, strictly);
	if (commit && point_holds(point, commit, strictly) == YES)
		return YES;
	return span_compare(point, span, bound) >= strictly ? YES : NO;
}

enum answer span_ends_at(const struct record *record, const struct upstream *upstream,
			 const struct span *span, const char *bound, bool is_last)
{
	const struct advisory_commit *start, *end;

	if (span->kind != SPAN_COMMITS || !span->from)
		return YES;
	start = upstream_advisory_commit(upstream, span->from);
	end = upstream_advisory_commit(upstream, bound);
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
		past = answer_or(past, answer_and(reaches(point, span, *bound, is_last),
						  span_ends_at(record, point->upstream, span,
							       *bound, is_last)));
	return past;
}

enum answer span_is_behind(const struct record *record, const struct point *point,
			   const struct span *span)
{
	if (span->module > 1 && !is_in_module(record, point, span))
		return NO;
	return answer_or(passes_any(record, point, span, true),
			 passes_any(record, point, span, false));
}

static enum answer is_within_limits(const struct point *point, const struct span *span)
{
	enum answer within = span->limits.len > 0 ? NO : YES;

	VEC_EACH(limit, &span->limits)
		within = answer_or(within,
				   span->kind == SPAN_COMMITS
					   ? leads_to(point, *limit)
					   : answer_not(reaches(point, span, *limit, false)));
	return within;
}

enum answer span_holds(const struct record *record, const struct point *point,
		       const struct span *span)
{
	enum answer inside = answer_and(answer_not(span_is_behind(record, point, span)),
					is_within_limits(point, span));

	if (span->from)
		inside = answer_and(inside, reaches(point, span, span->from, false));
	if (span->above)
		inside = answer_and(inside, reaches(point, span, span->above, true));
	return is_in_module(record, point, span) ? inside : NO;
}
