#include "pins/lag/move.h"

#include "base/interrupt.h"
#include "pins/lag/series.h"

/* How many advisories a release is not clear of: those that are open in the pin, and others. */
struct tally {
	int64_t open, others;
};

static struct series newer_releases(struct arena *arena, const struct upstream *upstream,
				    const struct pin_status *status)
{
	struct series series = series_new(arena, status->newer.len);

	for (size_t i = 0; i < series.len; i++) {
		const struct release *release = status->newer.at[i].release;
		struct pin_event *pin = ARENA_NEW(arena, struct pin_event);

		*pin = (struct pin_event){ .pin = release->tag.name,
					   .kind = PIN_RELEASE,
					   .version = release->version };
		series.points[i] = point_of(upstream, pin);
	}
	series_index(&series);
	return series;
}

/* `steps[i]` is by how much the tally of a release differs from that of the one before. */
static void add_steps(const struct advisory *advisory, bool is_open, const struct series *newer,
		      struct tally steps[])
{
	for (size_t first = 0, objector = 0, end; first < newer->len; first = end) {
		struct scope scope;
		struct point point = series_point(newer, first, &scope);
		bool is_clear = advisory_is_clear(advisory, &point, &objector);

		end = series_run_end(newer, first, &scope);
		if (is_clear)
			continue;
		++*(is_open ? &steps[first].open : &steps[first].others);
		--*(is_open ? &steps[end].open : &steps[end].others);
	}
}

/* The index of the lowest of those that leave the least; `count` if none closes any of `open`. */
static size_t choose(const struct tally steps[], size_t count, int64_t open)
{
	struct tally tally = { 0 }, least = { open, -1 };
	size_t best = count;

	for (size_t i = 0; i < count; i++) {
		tally.open += steps[i].open;
		tally.others += steps[i].others;
		if (tally.open < least.open ||
		    (tally.open == least.open && tally.others < least.others)) {
			least = tally;
			best = i;
		}
	}
	return best;
}

int move_find(struct arena *arena, const struct engine_advisories *engine,
	      const struct pin_status *status, struct move *move, struct err *err)
{
	AUTO(arena_free) struct arena scratch = { 0 };
	struct series newer = newer_releases(&scratch, engine->upstream, status);
	struct tally *steps = arena_alloc(&scratch, (newer.len + 1) * sizeof *steps);
	struct point pinned = point_of(engine->upstream, status->pin);
	int64_t open = 0;
	size_t best;

	*move = (struct move){ 0 };
	VEC_EACH(advisory, &engine->known) {
		bool is_open = advisory_judge_point(advisory, &pinned).verdict == VERDICT_AFFECTED;

		open += is_open;
		add_steps(advisory, is_open, &newer, steps);
		if (interrupt_check(err) < 0)
			return -1;
	}
	if ((best = choose(steps, newer.len, open)) == newer.len)
		return 0;
	move->release = status->newer.at[best].release;
	VEC_EACH(advisory, &engine->known) {
		if (advisory_judge_point(advisory, &newer.points[best]).verdict != VERDICT_CLEAR)
			strs_add(arena, &move->left, advisory->id);
	}
	return 0;
}
