#include "orchestrator/verify/changes.h"

#include "orchestrator/report/command_line.h"
#include "orchestrator/report/glossary.h"

struct search {
	struct arena *arena;
	const struct lab *lab;
	struct changes *changes;
	struct glossary glossary;
	struct command_lines lines_a, lines_b;
};

/* The items of `list` that `other` does not have as often. */
static struct strs surplus(struct arena *arena, const struct strs *list, const struct strs *other)
{
	struct map counts = { 0 };
	struct strs rest = { 0 };

	VEC_EACH(item, other) {
		if (!map_get(&counts, *item))
			map_put(arena, &counts, *item, ARENA_NEW(arena, size_t));
		++*(size_t *)map_get(&counts, *item);
	}
	VEC_EACH(item, list) {
		size_t *count = map_get(&counts, *item);

		if (count && *count > 0)
			--*count;
		else
			strs_add(arena, &rest, *item);
	}
	return rest;
}

static struct delta delta_of(struct arena *arena, struct strs a, struct strs b)
{
	return (struct delta){ surplus(arena, &b, &a), surplus(arena, &a, &b) };
}

static bool is_judged(const char *outcome)
{
	return text_index(WORDS("open", "closed"), outcome) >= 0;
}

static const char *name_change(const char *a, const char *b)
{
	if (!is_judged(b))
		return "unjudged";
	if (!is_judged(a))
		return "judged";
	if (text_equal(a, b))
		return "changed";
	return text_equal(b, "open") ? "opened" : "closed";
}

static void add_boundary(struct search *search, const struct rows *rows, const struct row *row,
			 struct target_change *target)
{
	const char *probe = rows_text(rows, row, "probe"), *a = rows_text(rows, row, "a"),
		   *b = rows_text(rows, row, "b");
	const char *ability = glossary_probe(&search->glossary, "boundary", probe);
	struct arena *arena = search->arena;
	struct delta items =
		delta_of(arena, text_split(arena, rows_text(rows, row, "value_a"), ","),
			 text_split(arena, rows_text(rows, row, "value_b"), ","));

	if (!is_judged(a) && !is_judged(b))
		strs_add(arena, &target->unjudged, probe);
	if (!text_equal(a, b) || items.added.len + items.removed.len > 0)
		*VEC_PUSH(arena, &target->boundaries) =
			(struct boundary_change){ probe,
						  name_change(a, b),
						  a,
						  b,
						  ability ? ability : "do this",
						  rows_text(rows, row, "reason"),
						  items };
}

static struct strs words_of(const struct command_lines *lines, const char *target)
{
	VEC_EACH(line, lines) {
		if (text_equal(line->target, target))
			return line->words;
	}
	return (struct strs){ 0 };
}

/* A word with a dash starts an option, and so does the probe. Only the wrapper knows better. */
static struct strs options_of(struct arena *arena, const struct strs *words)
{
	struct strs options = { 0 }, option = { 0 };

	VEC_EACH(word, words) {
		const char *next = word[1];

		strs_add(arena, &option, *word);
		if (next && next[0] != '-' && !text_equal(next, "{probe}"))
			continue;
		strs_add(arena, &options, command_line_text(arena, &option));
		option = (struct strs){ 0 };
	}
	return options;
}

static void compare_lines(struct search *search, struct target_change *target)
{
	struct strs a = words_of(&search->lines_a, target->a),
		    b = words_of(&search->lines_b, target->b);
	struct arena *arena = search->arena;

	if (a.len == 0 || b.len == 0 ||
	    text_equal(command_line_text(arena, &a), command_line_text(arena, &b)))
		return;
	target->words_a = a;
	target->words_b = b;
	target->options = delta_of(arena, options_of(arena, &a), options_of(arena, &b));
}

/* The command lines of other drivers are pinlab's own, and matter only if a boundary changed. */
static int compare_target(struct search *search, struct target_change target, bool is_users_line,
			  struct err *err)
{
	struct changes *changes = search->changes;
	struct params pair = PARAMS(value_integer(changes->a), value_integer(changes->b),
				    value_text(target.a), value_text(target.b));
	struct rows boundaries, programs;

	if (db_select(search->lab->db, search->arena, "compare.boundaries", pair, &boundaries,
		      err) < 0 ||
	    db_select(search->lab->db, search->arena, "compare.programs", pair, &programs, err) < 0)
		return -1;
	target.has_boundaries = boundaries.len > 0;
	VEC_EACH(row, &boundaries)
		add_boundary(search, &boundaries, row, &target);
	VEC_EACH(row, &programs)
		*VEC_PUSH(search->arena, &target.programs) =
			(struct program_change){ rows_text(&programs, row, "name"),
						 rows_text(&programs, row, "a"),
						 rows_text(&programs, row, "b") };
	if (is_users_line || target.boundaries.len > 0)
		compare_lines(search, &target);
	if (target.boundaries.len + target.programs.len + target.words_a.len + target.words_b.len >
	    0)
		*VEC_PUSH(search->arena, &changes->targets) = target;
	return 0;
}

int changes_find(struct arena *arena, const struct lab *lab, int64_t a, int64_t b,
		 struct changes *changes, struct err *err)
{
	struct search search = { arena, lab, changes };
	struct rows pairs;

	*changes = (struct changes){ a, b };
	if (glossary_load(arena, &search.glossary, err) < 0 ||
	    command_lines_load(arena, lab, a, &search.lines_a, err) < 0 ||
	    command_lines_load(arena, lab, b, &search.lines_b, err) < 0 ||
	    db_select(lab->db, arena, "compare.pairs", PARAMS(value_integer(a), value_integer(b)),
		      &pairs, err) < 0)
		return -1;
	VEC_EACH(row, &pairs) {
		struct target_change target = { rows_text(&pairs, row, "a"),
						rows_text(&pairs, row, "b") };

		if (!text_equal(target.a, target.b)) {
			changes->name_a = target.a;
			changes->name_b = target.b;
		}
		if (compare_target(&search, target, rows_integer(&pairs, row, "is_users_line"),
				   err) < 0)
			return -1;
	}
	return 0;
}
