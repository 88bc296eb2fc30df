/* How long a product stayed on an affected pin. Pins go down as well as up, so every stretch
 * counts. */
#include "base/date.h"
#include "base/interrupt.h"
#include "pins/advisories/gather.h"
#include "pins/lag/lag.h"

/*
 * A day ends on the last pin in history that is dated no later. Dates can run backwards, so going
 * back from the newest, each pin has the days from its own up to the earliest of any after it.
 */
static void count_days(struct lag *lag, const struct pin_events *events,
		       const struct judgement judgements[], struct exposure *exposure)
{
	int64_t fixed = date_to_day(exposure->fix->date), end = lag->day;

	exposure->lag_is_known = true;
	for (size_t i = events->len; i-- > 0 && end > fixed;) {
		int64_t start = date_to_day(events->at[i].date);

		start = start > fixed ? start : fixed;
		if (start >= end)
			continue;
		if (judgements[i].verdict == VERDICT_AFFECTED) {
			exposure->downstream_lag_days += end - start;
			if (exposure->spans.len == 0 ||
			    exposure->spans.at[exposure->spans.len - 1].start != end)
				VEC_PUSH(&lag->arena, &exposure->spans)->end = end;
			exposure->spans.at[exposure->spans.len - 1].start = start;
		}
		exposure->lag_is_known &= judgements[i].verdict != VERDICT_UNKNOWN;
		end = start;
	}
}

/* For a product whose pin is clear now. One with no commits has had no pins but those it shows. */
static void settle_past(const struct product_lag *product_lag, const struct judgement judgements[],
			struct exposure *exposure)
{
	const struct pin_events *events = &product_lag->events;
	size_t clear_since = events->len - 1;
	bool was_affected = false;

	while (clear_since > 0 && judgements[clear_since - 1].verdict == VERDICT_CLEAR)
		clear_since--;
	for (size_t i = 0; i < clear_since; i++)
		was_affected |= judgements[i].verdict == VERDICT_AFFECTED;
	if (clear_since == 0 && !events->at->is_undated) {
		exposure->state = "never-affected";
	} else if (was_affected || judgements[events->len - 1].has_fix) {
		exposure->state = "patched";
		if (clear_since > 0 && judgements[clear_since - 1].verdict == VERDICT_AFFECTED &&
		    !events->at[clear_since].is_undated)
			exposure->adopted = &events->at[clear_since];
	} else if (clear_since == 0 && !product_lag->timeline->has_commits) {
		exposure->state = "never-affected";
	} else {
		exposure->reason =
			"the pin is outside the range, but earlier pins cannot be judged";
	}
}

/* One affected pin is enough, and it takes them all to be clear. */
static struct judgement judge_event(struct arena *arena, const struct advisory *advisory,
				    const struct upstream *upstream, const struct pin_event *event)
{
	struct judgement worst = advisory_judge(arena, advisory, upstream, event);

	VEC_EACH(pin, &event->also) {
		struct judgement own = advisory_judge(arena, advisory, upstream, pin);

		if (worst.verdict != VERDICT_AFFECTED && own.verdict != VERDICT_CLEAR)
			worst = own;
	}
	return worst;
}

static struct exposure expose(struct lag *lag, const struct advisory *advisory,
			      const struct product_lag *product_lag)
{
	AUTO(arena_free) struct arena scratch = { 0 };
	const struct pin_events *events = &product_lag->events;
	struct judgement *judgements = arena_alloc(&scratch, events->len * sizeof *judgements);
	struct exposure exposure = { advisory, lag_fix(lag, advisory), "unknown",
				     "there is no pin yet" };
	const struct judgement *now;

	if (events->len == 0)
		return exposure;
	for (size_t i = 0; i < events->len; i++)
		judgements[i] = judge_event(&scratch, advisory, product_lag->timeline->upstream,
					    &events->at[i]);
	now = &judgements[events->len - 1];
	exposure.reason = arena_strdup(&lag->arena, now->reason);
	if (now->verdict == VERDICT_UNKNOWN)
		return exposure;
	if (exposure.fix && !events->at[events->len - 1].is_undated)
		count_days(lag, events, judgements, &exposure);
	if (now->verdict == VERDICT_AFFECTED)
		exposure.state = "exposed";
	else
		settle_past(product_lag, judgements, &exposure);
	return exposure;
}

/* An empty answer is also what a misspelt name gets. Only the catalogue vouches for having none. */
struct strs lag_silent_sources(struct arena *arena, const struct upstream *upstream)
{
	struct strs heard = { 0 }, silent = { 0 };

	VEC_EACH(record, &upstream->records) {
		if (!text_equal(record->skipped, "another package"))
			strs_add_unique(arena, &heard, record->source);
	}
	VEC_EACH(source, &upstream->sources) {
		if (feed_kind_of(*source) != FEED_CATALOGUE && !strs_has(&heard, *source))
			strs_add(arena, &silent, *source);
	}
	return silent;
}

bool lag_was_searched(const struct lag *lag, const struct upstream *upstream)
{
	int64_t from;

	if (upstream->sources.len == 1 && upstream->coverage.from &&
	    date_parse_day(upstream->coverage.from, &from) && lag->day < date_to_day(from))
		return false;
	VEC_EACH(record, &upstream->records) {
		if (!text_equal(record->skipped, "another package"))
			return true;
	}
	VEC_EACH(source, &upstream->sources) {
		if (feed_kind_of(*source) == FEED_CATALOGUE)
			return true;
	}
	return false;
}

int lag_expose(struct lag *lag, const struct advisories *advisories,
	       struct product_lag *product_lag, struct err *err)
{
	const struct upstream *upstream = product_lag->timeline->upstream;

	VEC_EACH(advisory, advisories) {
		struct exposure exposure = expose(lag, advisory, product_lag);

		*VEC_PUSH(&lag->arena, &product_lag->exposures) = exposure;
		product_lag->open_advisories += text_equal(exposure.state, "exposed");
		product_lag->unknown_advisories += text_equal(exposure.state, "unknown");
		if (interrupt_check(err) < 0)
			return -1;
	}
	/* Where nobody has looked, "none open" would be a guess. */
	product_lag->advisories_are_known = product_lag->open_advisories > 0 ||
					    (product_lag->pin && lag_was_searched(lag, upstream) &&
					     lag_silent_sources(&lag->arena, upstream).len == 0);
	VEC_EACH(status, &product_lag->pins)
		product_lag->advisories_are_known &=
			status->pin->version || product_lag->open_advisories > 0;
	return 0;
}
