#include "orchestrator/verdicts/claims.h"

struct result {
	const char *measured, *verdict, *because;
};

static int ask(struct arena *arena, struct db *db, const struct settings *settings,
	       const struct claim *claim, struct rows *rows, struct err *err)
{
	if (db_ask_repeatable(db, arena, claim->sql, PARAMS(value_integer(1)),
			      &settings->limits[LIMIT_QUERY_TIME], rows, err) < 0)
		return err_wrap(err, "%s", node_place(arena, node_get(claim->node, "sql")));
	return 0;
}

int claims_check(const struct set *set, const struct settings *settings, struct db *db,
		 struct err *err)
{
	VEC_EACH(claim, &set->claims) {
		AUTO(arena_free) struct arena arena = { 0 };
		struct rows rows;

		if (ask(&arena, db, settings, claim, &rows, err) < 0)
			return -1;
	}
	return 0;
}

static const char *optional(const struct rows *rows, const char *column)
{
	return rows->len > 0 && strs_has(&rows->columns, column) ? rows_text(rows, rows->at, column)
								 : NULL;
}

static struct result judge(const struct claim *claim, const struct rows *rows)
{
	struct result result = { .verdict = "unmeasured", .because = optional(rows, "because") };
	const char *agrees = optional(rows, "agrees");

	if (rows->len > 1)
		result.because = "its query gives more than one row; narrow it to one";
	else if (rows->len == 0 || !(result.measured = rows->at->cell[0].text))
		result.because = result.because ? result.because : "this run has no figure for it";
	else if (agrees ? !text_equal(agrees, "0") : text_equal(result.measured, claim->published))
		result.verdict = "reproduced";
	else
		result.verdict = "differs";
	return result;
}

int claims_write(const struct set *set, const struct settings *settings, const char *as_of,
		 struct entry *entry, struct err *err)
{
	VEC_EACH(claim, &set->claims) {
		AUTO(arena_free) struct arena arena = { 0 };
		struct result result = { .verdict = "unmeasured" };
		struct rows rows;

		if (set->as_of && !text_equal(set->as_of, as_of))
			result.because =
				arena_printf(&arena, "it was published for %s", set->as_of);
		else if (ask(&arena, entry->db, settings, claim, &rows, err) == 0)
			result = judge(claim, &rows);
		else if (err->kind == ERR_INPUT) /* a faulty query must not cost the whole run */
			result.because = arena_strdup(&arena, err->text);
		else
			return -1;
		if (entry_add(entry, err, "claim.add", value_integer(claim - set->claims.at + 1),
			      value_text(claim->claim), value_text(claim->subject),
			      value_text(claim->published), value_text(result.measured),
			      value_text(result.verdict), value_text(result.because)) < 0)
			return -1;
	}
	return 0;
}
