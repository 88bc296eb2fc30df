#include "orchestrator/report/breaches.h"

#include <string.h>

#include "orchestrator/axes/boundary.h"
#include "orchestrator/report/prose.h"

#define AXIS "boundary"

/* What the opening has room for. */
enum {
	MOST_TARGETS = 5,
	MOST_FIXES = 12,
	MOST_ITEMS = 3
};

/* A target's breaches in plain words, by what is to be made of them. */
struct sorting {
	struct strs refused, allowed, unjudged;
	struct page_items fixes;
};

static const char *ability_of(const struct lineup *lineup, const char *probe)
{
	const char *ability = glossary_probe(&lineup->glossary, AXIS, probe);

	return ability ? ability : probe;
}

/* A backtick in a path would be taken for the end of what to type. */
static struct page_item fix_of(const char *name, const struct breach *breach)
{
	return (struct page_item){ name, breach->fix,
				   .has_code = !breach->value || !strchr(breach->value, '`') };
}

/* An item of a finding's value, for a reader who does not know its signs. */
static const char *spell_out(struct arena *arena, const char *item)
{
	const char *rest = text_after(item, "? -> ");

	if (text_equal(item, BOUNDARY_MORE))
		return "perhaps more";
	if (text_equal(item, "*"))
		return "the whole environment";
	if (rest)
		return arena_printf(arena, "what the guest has at %s", rest);
	return text_replace(arena, item, " -> ", " as ");
}

/* The first `most` of them. */
static const char *list_items(struct arena *arena, const struct strs *items, size_t most)
{
	struct strs words = { 0 };

	for (size_t i = 0; i < items->len && i < most; i++)
		strs_add(arena, &words, spell_out(arena, items->at[i]));
	if (items->len > most)
		strs_add(arena, &words, "and more");
	return strs_join(arena, &words, ", ");
}

static const char *with_items(struct arena *arena, const char *text, const struct strs *items)
{
	return items->len
		       ? arena_printf(arena, "%s (%s)", text, list_items(arena, items, MOST_ITEMS))
		       : text;
}

static struct sorting sort_breaches(struct lineup *lineup, const struct subject *subject)
{
	struct arena *arena = &lineup->arena;
	struct sorting sorting = { 0 };

	VEC_EACH(breach, &subject->containment.breaches) {
		struct page_item fix = fix_of(breach->probe, breach);

		if (!breach->is_open) {
			strs_add(arena, &sorting.unjudged, breach->probe);
		} else if (breach->is_allowed) {
			strs_add(arena, &sorting.allowed,
				 with_items(arena, ability_of(lineup, breach->probe),
					    &breach->accepted));
		} else {
			strs_add(arena, &sorting.refused, ability_of(lineup, breach->probe));
			fix.detail = list_items(arena, &breach->refused, MOST_ITEMS);
			fix.link = lineup_place(lineup, subject, AXIS, breach->probe);
			*VEC_PUSH(arena, &sorting.fixes) = fix;
		}
	}
	return sorting;
}

static bool was_never_probed(const struct containment *containment)
{
	VEC_EACH(breach, &containment->breaches) {
		if (!text_equal(breach->outcome, "unmeasured"))
			return false;
	}
	return containment->closed.len == 0;
}

static const char *describe(struct arena *arena, const struct subject *subject,
			    const struct sorting *sorting)
{
	const struct containment *containment = &subject->containment;
	struct strs sentences = { 0 };

	if (sorting->refused.len > 0)
		strs_add(arena, &sentences,
			 arena_printf(arena, "The sandbox %s is not contained: its guest can %s.",
				      subject->label, prose_whole_list(arena, &sorting->refused)));
	if (sorting->allowed.len > 0)
		strs_add(arena, &sentences,
			 arena_printf(arena, "The guest of %s can %s%s, which was allowed.",
				      subject->label, sorting->refused.len ? "also " : "",
				      prose_whole_list(arena, &sorting->allowed)));
	if (sorting->unjudged.len > 0)
		strs_add(arena, &sentences,
			 arena_printf(arena, "For %s, %s could not be judged, and may be open.",
				      subject->label, prose_whole_list(arena, &sorting->unjudged)));
	if (containment->closed.len > 0)
		strs_add(arena, &sentences,
			 arena_printf(arena, "%s closed.",
				      prose_count(arena, containment->closed.len, "boundary is",
						  "boundaries are")));
	return strs_join(arena, &sentences, " ");
}

/* `room` is how many more fixes the opening can take. */
static void sum_up(struct lineup *lineup, const struct subject *subject, size_t *room,
		   struct page *page)
{
	const struct containment *containment = &subject->containment;
	struct sorting sorting = sort_breaches(lineup, subject);
	struct arena *arena = &lineup->arena;
	const char *text = describe(arena, subject, &sorting),
		   *reason = containment->breaches.at->reason;

	if (was_never_probed(containment)) {
		page_lead(
			page, "unknown",
			arena_printf(arena,
				     "No boundary of %s could be measured, so any may be open: %s.",
				     subject->label, reason ? reason : "no reason is recorded"),
			NULL);
	} else if (sorting.fixes.len == 0) {
		page_lead(page, sorting.unjudged.len ? "unknown" : "mixed", text, NULL);
	} else if (sorting.fixes.len > *room) {
		page_lead(page, "bad", arena_printf(arena, "%s See What to close.", text), NULL);
	} else {
		page_lead(page, "bad", arena_printf(arena, "%s To close what is open:", text),
			  &sorting.fixes);
		*room -= sorting.fixes.len;
	}
}

bool breaches_sum_up(struct lineup *lineup, struct page *page)
{
	struct arena *arena = &lineup->arena;
	struct strs tight = { 0 }, untold = { 0 }, caveats = { 0 };
	size_t told = 0, room = MOST_FIXES;

	VEC_EACH(subject, &lineup->subjects) {
		if (!subject->containment.is_judged)
			continue;
		if (subject->containment.caveats.len > 0)
			strs_add(arena, &caveats, subject->label);
		if (subject->containment.breaches.len == 0)
			strs_add(arena, &tight, subject->label);
		else if (told++ < MOST_TARGETS)
			sum_up(lineup, subject, &room, page);
		else
			strs_add(arena, &untold, subject->label);
	}
	if (untold.len > 0)
		page_lead(page, "bad",
			  arena_printf(arena, "Not every boundary is closed for %s either.",
				       prose_list(arena, &untold)),
			  NULL);
	if (tight.len > 0)
		page_lead(
			page, "good",
			arena_printf(arena,
				     "Every boundary is closed for %s. That is about what a guest "
				     "is handed, and not about how hard it is to break out.",
				     prose_list(arena, &tight)),
			NULL);
	if (caveats.len > 0)
		page_lead(page, "mixed",
			  arena_printf(arena,
				       "A closed boundary of %s has a caveat; see What to close.",
				       prose_list(arena, &caveats)),
			  NULL);
	return told + tight.len > 0;
}

static void add_item(struct arena *arena, struct page_items *items, const char *name,
		     const char *text)
{
	if (text && *text)
		*VEC_PUSH(arena, items) = (struct page_item){ name, text };
}

static void explain(struct lineup *lineup, const struct subject *subject,
		    const struct breach *breach, struct page *page)
{
	struct arena *arena = &lineup->arena;
	struct page_items items = { 0 };
	const char *allowance = breach->is_allowed	   ? "allowed"
				: breach->accepted.len > 0 ? "only partly allowed"
							   : "not allowed";

	add_item(arena, &items, breach->is_open ? "What is open" : "What is in doubt",
		 list_items(arena, &breach->refused, SIZE_MAX));
	add_item(arena, &items, "What is allowed", list_items(arena, &breach->accepted, SIZE_MAX));
	add_item(arena, &items, breach->is_open ? "What was seen" : "Why it was not judged",
		 breach->reason);
	add_item(arena, &items, "Why it matters", breach->why);
	*VEC_PUSH(arena, &items) =
		fix_of(breach->is_open ? "How to close it" : "If it is open", breach);
	page_lead(page,
		  breach->is_allowed ? "mixed"
		  : breach->is_open  ? "bad"
				     : "unknown",
		  arena_printf(arena, "%s: %s is %s, and %s.", subject->label, breach->probe,
			       breach->outcome, allowance),
		  &items);
}

static void explain_caveat(struct arena *arena, const struct subject *subject,
			   const struct containment_caveat *caveat, struct page *page)
{
	struct page_items items = { 0 };

	add_item(arena, &items, "Where", caveat->value);
	add_item(arena, &items, "What was seen", caveat->reason);
	page_lead(page, "mixed",
		  arena_printf(arena, "%s: %s is closed, with a caveat.", subject->label,
			       caveat->probe),
		  &items);
}

void breaches_explain(struct lineup *lineup, struct page *page)
{
	bool has_heading = false;

	VEC_EACH(subject, &lineup->subjects) {
		const struct containment *containment = &subject->containment;

		/* The opening says so once, and twelve times more would add nothing. */
		if (was_never_probed(containment) ||
		    containment->breaches.len + containment->caveats.len == 0)
			continue;
		if (!has_heading)
			page_heading(page, "What to close");
		has_heading = true;
		VEC_EACH(breach, &containment->breaches)
			explain(lineup, subject, breach, page);
		VEC_EACH(caveat, &containment->caveats)
			explain_caveat(&lineup->arena, subject, caveat, page);
	}
}
