/* A run of a series must hold only points that are judged alike, whatever the record says. */
#include "tests/unit/unit.h"

#include "pins/lag/advisory.h"
#include "pins/lag/range.h"
#include "pins/lag/series.h"

enum {
	RELEASES = 72,
	COMMITS = 12,
	ADVISORIES = 2000,
};

static size_t below(size_t bound)
{
	static unsigned seed = 1;

	return (size_t)rand_r(&seed) % bound;
}

static const char *commit_name(struct arena *arena, size_t index)
{
	return arena_printf(arena, "%040zx", index + 1);
}

/* Each branch has a release candidate and five releases, which overlap the next branch in time. */
static void add_releases(struct arena *arena, struct upstream *upstream)
{
	for (size_t i = 0; i < RELEASES; i++) {
		size_t branch = i / 6, patch = i % 6;
		const char *version =
			arena_printf(arena, "%zu.%zu.%zu%s", 1 + branch / 4, branch % 4,
				     patch ? patch - 1 : 0, patch ? "" : "-rc1");
		struct release release = { { version, .date = (int64_t)(branch * 3 + patch) },
					   version,
					   patch > 0,
					   branch > 5 && branch < 8 ? version : NULL };

		commit_id_parse(commit_name(arena, patch == 1 ? branch : COMMITS + i),
				&release.tag.commit);
		*VEC_PUSH(arena, &upstream->releases) = release;
	}
	upstream_index_releases(arena, upstream);
}

static struct stretches some_releases(struct arena *arena)
{
	struct stretches set = { 0 };

	for (size_t left = below(4); left > 0; left--) {
		size_t first = below(RELEASES);

		set = stretches_with(arena, set,
				     (struct stretch){ first, first + below(RELEASES - first) });
	}
	return set;
}

static void add_commits(struct arena *arena, struct upstream *upstream)
{
	for (size_t i = 0; i < COMMITS; i++) {
		struct advisory_commit *named = VEC_PUSH(arena, &upstream->advisory_commits);

		named->name = commit_name(arena, i);
		named->held_by = some_releases(arena);
		named->holds = some_releases(arena);
		named->depth = below(9);
		commit_id_parse(named->name, &named->commit);
	}
	upstream_index_commits(arena, upstream);
}

static struct span some_span(struct arena *arena, const struct upstream *upstream)
{
	struct span span = { below(2) ? SPAN_VERSIONS : SPAN_COMMITS };
	struct strs *lists[] = { &span.fixed, &span.fixed, &span.fixed, &span.last, &span.limits };

	span.module = span.kind == SPAN_VERSIONS ? below(3) : 0;
	for (size_t i = below(2), end = 2 + below(2); i < end; i++) {
		const char *bound = span.kind == SPAN_COMMITS
					    ? commit_name(arena, below(COMMITS + 1))
					    : upstream->releases.at[below(RELEASES)].version;

		if (i == 0)
			span.from = bound;
		else
			strs_add(arena, lists[below(ARRAY_LEN(lists))], bound);
	}
	return span;
}

static struct series all_releases(struct arena *arena, const struct upstream *upstream)
{
	struct series series = series_new(arena, RELEASES);

	for (size_t i = 0; i < RELEASES; i++) {
		struct pin_event *pin = ARENA_NEW(arena, struct pin_event);

		pin->kind = i % 17 == 16 ? PIN_COMMIT : PIN_RELEASE;
		pin->version = upstream->releases.at[i].version;
		series.points[i] = point_of(upstream, pin);
	}
	series_index(&series);
	return series;
}

static int outcome(const struct advisory *advisory, const struct point *point, bool asks_for_fix)
{
	return asks_for_fix ? range_is_fixed_by(advisory->records.at->record, point)
			    : (int)advisory_judge_point(advisory, point).verdict;
}

TEST(a_run_is_judged_as_each_of_its_points_is)
{
	struct engine engine = { .ordering = &ordering_default };
	struct upstream upstream = { &engine, engine.ordering };
	struct advisories advisories;
	struct series series;
	size_t runs = 0;

	add_releases(&f->arena, &upstream);
	add_commits(&f->arena, &upstream);
	series = all_releases(&f->arena, &upstream);
	for (size_t i = 0; i < ADVISORIES; i++) {
		struct record *record = VEC_PUSH(&f->arena, &upstream.records);

		record->id = arena_printf(&f->arena, "X-%zu", i);
		record->otherwise = below(4) ? VERDICT_CLEAR : VERDICT_UNKNOWN;
		for (size_t left = 1 + below(3); left > 0; left--)
			*VEC_PUSH(&f->arena, &record->spans) = some_span(&f->arena, &upstream);
	}
	advisories = advisories_of(&f->arena, &upstream, 0);
	VEC_EACH(advisory, &advisories) {
		bool asks_for_fix = below(4) == 0;

		for (size_t i = 0; i < RELEASES; runs++) {
			struct scope scope;
			struct point first = series_point(&series, i, &scope);
			int want = outcome(advisory, &first, asks_for_fix);

			for (size_t end = series_run_end(&series, i, &scope); i < end; i++)
				assert_int_equal(outcome(advisory, &series.points[i], asks_for_fix),
						 want);
		}
	}
	assert_holds(runs < ADVISORIES * RELEASES / 2);
}

int main(void)
{
	return RUN(CASE(a_run_is_judged_as_each_of_its_points_is));
}
