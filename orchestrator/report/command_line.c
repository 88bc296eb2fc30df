#include "orchestrator/report/command_line.h"

#include "base/json.h"

/* Unlike text_quote, it leaves bare such words as -v {probe}:/probe and --network=none. */
static const char *quote(struct arena *arena, const char *word)
{
	const char *tamed = text_replace(arena, word, "{probe}", "_");

	for (const char *const *sign = WORDS("=", ":", ",", "+", "@"); *sign; sign++)
		tamed = text_replace(arena, tamed, *sign, "_");
	return text_quote(arena, tamed) == tamed ? word : text_quote(arena, word);
}

const char *command_line_text(struct arena *arena, const struct strs *words)
{
	struct strs quoted = { 0 };

	VEC_EACH(word, words)
		strs_add(arena, &quoted, quote(arena, *word));
	return strs_join(arena, &quoted, " ");
}

static struct command_line line_of(struct arena *arena, const struct rows *rows,
				   const struct row *row)
{
	AUTO(json_release) json_t *settings = json_loads(rows_text(rows, row, "settings"), 0, NULL);
	const json_t *earlier = json_object_get(settings, "earlier");
	struct command_line line = { rows_text(rows, row, "target"),
				     json_to_strs(arena, json_object_get(settings, "argv")),
				     .has_config = json_object_get(settings, "config") != NULL };

	for (size_t i = 0; i < json_array_size(earlier); i++) {
		struct strs words = json_to_strs(arena, json_array_get(earlier, i));

		strs_add(arena, &line.earlier, command_line_text(arena, &words));
	}
	return line;
}

int command_lines_load(struct arena *arena, const struct lab *lab, int64_t run,
		       struct command_lines *lines, struct err *err)
{
	struct rows rows;

	*lines = (struct command_lines){ 0 };
	if (db_select(lab->db, arena, "report.launches", PARAMS(value_integer(run)), &rows, err) <
	    0)
		return -1;
	VEC_EACH(row, &rows) {
		struct command_line line = line_of(arena, &rows, row);

		if (line.words.len > 0)
			*VEC_PUSH(arena, lines) = line;
	}
	return 0;
}
