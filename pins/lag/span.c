#include "pins/lag/span.h"

#include <string.h>

#include "pins/versions/version.h"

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

	if (span->module)
		point_note_trait(point, TRAIT_MODULE);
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
	const struct ordering *ordering = point->upstream->ordering;
	const struct release *own = point->release, *named = NULL;
	const char *version = point->pin->version;

	if (point->scope)
		point_note_run(point, upstream_numbered(point->upstream, bound));
	if (own && own->module_version && span->module == version_major(own->module_version) &&
	    !outgrows_module(span))
		version = own->module_version;
	if (own && ordering->shares_numbers(version, bound))
		named = upstream_tagged(point->upstream, bound, bound);
	if (!named)
		return ordering->compare_to_bound(version, bound);
	/* Tags such as 1.2 and 1.2.0 compare equal, but the older is not the newer. */
	if (named > own && ordering->compare(version, named->version) == 0 &&
	    !commit_is(&named->tag.commit, &own->tag.commit))
		return -1;
	return ordering->compare_to_bound(version, named->version);
}

static enum answer reaches(const struct point *point, const struct span *span, const char *bound,
			   bool strictly)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *commit = span->kind == SPAN_COMMITS
				     ? bound
				     : ordering_commit(&arena, point->upstream->ordering, bound);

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
	if (start && end && advisory_commit_first(start) != advisory_commit_first(end))
		return advisory_commit_first(end) > advisory_commit_first(start) ? YES : NO;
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
					   ? point_leads_to(point, *limit)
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
