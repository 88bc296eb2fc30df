#include "orchestrator/verify/changes_show.h"

#include <inttypes.h>

#include "orchestrator/axes/boundary.h"
#include "orchestrator/report/command_line.h"

enum {
	MOST_ITEMS = 10 /* of one boundary; JSON has them all */
};

static void add_line(struct buf *out, const char *word, const char *text)
{
	AUTO(arena_free) struct arena arena = { 0 };

	buf_printf(out, "  %-8s  %s\n", word, text_printable(&arena, text));
}

static const char *describe(struct arena *arena, const struct boundary_change *change)
{
	bool is_open = text_equal(change->b, "open");

	if (text_equal(change->change, "unjudged"))
		return arena_printf(arena, "was %s, and is now %s: %s", change->a, change->b,
				    change->reason ? change->reason : "no reason is recorded");
	if (text_equal(change->change, "judged"))
		return arena_printf(arena, "was %s, and is now %s: the guest can%s %s", change->a,
				    change->b, is_open ? "" : "not", change->ability);
	if (text_equal(change->change, "changed"))
		return is_open ? "still open, but not to the same things"
			       : "still closed, but its caveat is not the same";
	return arena_printf(arena, "the guest can %s %s", is_open ? "now" : "no longer",
			    change->ability);
}

static void add_items(struct arena *arena, char sign, const struct strs *items, struct buf *out)
{
	for (size_t i = 0; i < items->len && i < MOST_ITEMS; i++) {
		const char *item = items->at[i];

		add_line(out, "",
			 arena_printf(arena, "%c %s%s", sign, item,
				      text_equal(item, BOUNDARY_MORE) ? " (that list is not whole)"
				      : text_equal(item, "*")	      ? " (the whole environment)"
								      : ""));
	}
	if (items->len > MOST_ITEMS)
		add_line(out, "",
			 arena_printf(arena, "%c and %zu more; --json lists them", sign,
				      items->len - MOST_ITEMS));
}

static void add_boundaries(struct arena *arena, const struct target_change *target, struct buf *out)
{
	static const char *const worst_first[] = { "opened", "unjudged", "judged", "changed",
						   "closed" };

	if (target->unjudged.len > 0)
		buf_printf(out, "  Neither run could judge %s.\n",
			   text_printable(arena, strs_join(arena, &target->unjudged, ", ")));
	else if (target->boundaries.len == 0)
		buf_puts(out, target->has_boundaries
				      ? "  No boundary was opened or closed.\n"
				      : "  Its boundaries were not measured by both runs.\n");
	ARRAY_EACH(kind, worst_first) {
		VEC_EACH(change, &target->boundaries) {
			if (!text_equal(change->change, *kind))
				continue;
			add_line(out, *kind,
				 arena_printf(arena, "%s: %s", change->probe,
					      describe(arena, change)));
			add_items(arena, '+', &change->items.added, out);
			/* What is not listed now because nobody looked has not gone. */
			if (!text_equal(*kind, "unjudged"))
				add_items(arena, '-', &change->items.removed, out);
		}
	}
}

static bool has_new_line(const struct target_change *target)
{
	return target->words_a.len + target->words_b.len > 0;
}

static void add_command_lines(struct arena *arena, const struct changes *changes,
			      const struct target_change *target, struct buf *out)
{
	buf_puts(out, "\nIts command line changed:\n");
	VEC_EACH(option, &target->options.removed)
		add_line(out, "removed", *option);
	VEC_EACH(option, &target->options.added)
		add_line(out, "added", *option);
	if (target->options.removed.len + target->options.added.len == 0)
		add_line(out, "moved", "it has the same options in another order");
	add_line(out, arena_printf(arena, "run %" PRId64, changes->a),
		 command_line_text(arena, &target->words_a));
	add_line(out, arena_printf(arena, "run %" PRId64, changes->b),
		 command_line_text(arena, &target->words_b));
}

static void add_programs(struct arena *arena, const struct target_change *target, struct buf *out)
{
	buf_puts(out, "\nThe programs that enforce it changed:\n");
	VEC_EACH(program, &target->programs) {
		if (program->a && program->b)
			add_line(out, "changed",
				 arena_printf(arena, "%s: from %s to %s", program->name, program->a,
					      program->b));
		else
			add_line(out, program->b ? "added" : "removed",
				 arena_printf(arena, "%s: %s", program->name,
					      program->b ? program->b : program->a));
	}
}

void changes_text(const struct changes *changes, struct buf *out)
{
	AUTO(arena_free) struct arena arena = { 0 };

	VEC_EACH(target, &changes->targets) {
		buf_printf(out, "From %s in run %" PRId64 " to %s in run %" PRId64 ":\n",
			   text_printable(&arena, target->a), changes->a,
			   text_printable(&arena, target->b), changes->b);
		add_boundaries(&arena, target, out);
		if (has_new_line(target))
			add_command_lines(&arena, changes, target, out);
		if (target->programs.len > 0)
			add_programs(&arena, target, out);
		buf_puts(out, "\n");
	}
}

/* Appends an object to the array `key`, and returns it. */
static json_t *add_entry(json_t *object, const char *key, const struct target_change *target,
			 json_t *a, json_t *b)
{
	return json_push(json_object_get(object, key),
			 json_pack("{so so so so}", "target", json_text(target->a), "target_b",
				   json_text(target->b), "a", a, "b", b));
}

static void put_delta(json_t *entry, const struct delta *delta)
{
	json_put(entry, "added", json_texts(&delta->added));
	json_put(entry, "removed", json_texts(&delta->removed));
}

void changes_put_json(const struct changes *changes, json_t *object)
{
	json_put(object, "boundaries", json_array());
	json_put(object, "command_lines", json_array());
	json_put(object, "programs", json_array());
	VEC_EACH(target, &changes->targets) {
		VEC_EACH(change, &target->boundaries) {
			json_t *entry = add_entry(object, "boundaries", target,
						  json_text(change->a), json_text(change->b));

			json_put_text(entry, "probe", change->probe);
			json_put_text(entry, "change", change->change);
			put_delta(entry, &change->items);
		}
		if (has_new_line(target))
			put_delta(add_entry(object, "command_lines", target,
					    json_texts(&target->words_a),
					    json_texts(&target->words_b)),
				  &target->options);
		VEC_EACH(program, &target->programs)
			json_put_text(add_entry(object, "programs", target, json_text(program->a),
						json_text(program->b)),
				      "name", program->name);
	}
}
