#include "pins/lag/move.h"

#include "base/interrupt.h"

struct advisory_ref {
	const struct advisory *advisory;
};

struct suspects {
	struct advisory_ref *at;
	size_t len, cap;
};

static enum verdict verdict_on(const struct engine_advisories *engine,
			       const struct advisory *advisory, const struct pin_event *pin)
{
	AUTO(arena_free) struct arena arena = { 0 };

	return advisory_judge(&arena, advisory, engine->upstream, pin).verdict;
}

/*
 * Moves those that the release is not clear of to the front, and counts them, up to one past
 * `most`. The next release is likely to fail on the same ones, and so fails at once.
 */
static size_t count_left(const struct engine_advisories *engine, struct suspects *suspects,
			 const struct release *release, size_t most)
{
	struct pin_event pin = { .pin = release->tag.name,
				 .kind = PIN_RELEASE,
				 .version = release->version };
	size_t left = 0;

	for (size_t i = 0; i < suspects->len && left <= most; i++) {
		struct advisory_ref ref = suspects->at[i];

		if (verdict_on(engine, ref.advisory, &pin) == VERDICT_CLEAR)
			continue;
		suspects->at[i] = suspects->at[left];
		suspects->at[left++] = ref;
	}
	return left;
}

static void name_left(struct arena *arena, const struct engine_advisories *engine,
		      struct suspects *suspects, struct move *move)
{
	size_t left = count_left(engine, suspects, move->release, suspects->len);

	for (size_t i = 0; i < left; i++)
		strs_add(arena, &move->left, suspects->at[i].advisory->id);
}

int move_find(struct arena *arena, const struct engine_advisories *engine,
	      const struct pin_status *status, struct move *move, struct err *err)
{
	struct suspects open = { 0 }, others = { 0 };
	size_t fewest_open, fewest_others = SIZE_MAX;

	*move = (struct move){ 0 };
	VEC_EACH(advisory, &engine->known) {
		struct suspects *list =
			verdict_on(engine, advisory, status->pin) == VERDICT_AFFECTED ? &open
										      : &others;

		VEC_PUSH(arena, list)->advisory = advisory;
	}
	if (open.len == 0)
		return 0;
	fewest_open = open.len - 1;
	/* From the newest down, so that a tie goes to the nearer. */
	for (size_t i = status->newer.len; i-- > 0;) {
		const struct release *release = status->newer.at[i].release;
		size_t still_open = count_left(engine, &open, release, fewest_open), most, more;

		if (interrupt_check(err) < 0)
			return -1;
		if (still_open > fewest_open)
			continue;
		most = still_open < fewest_open ? SIZE_MAX : fewest_others;
		if ((more = count_left(engine, &others, release, most)) > most)
			continue;
		fewest_open = still_open;
		fewest_others = more;
		move->release = release;
	}
	if (move->release) {
		name_left(arena, engine, &open, move);
		name_left(arena, engine, &others, move);
		strs_sort(&move->left);
	}
	return 0;
}
