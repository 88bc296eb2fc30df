#include "orchestrator/verify/compare.h"

#include <inttypes.h>
#include <string.h>

#include "orchestrator/axes/axes.h"
#include "orchestrator/plan/rules.h"
#include "orchestrator/report/table.h"
#include "orchestrator/verify/changes_show.h"

enum {
	SHORT_HASH = 12
};

/* As a JSON array. */
static const char *offline_axes(struct arena *arena)
{
	AUTO(json_release) json_t *names = json_array();

	AXES_EACH(axis) {
		if (axis_is_offline(*axis))
			json_push(names, json_text((*axis)->name));
	}
	return json_line(arena, names);
}

int compare_runs(struct arena *arena, const struct lab *lab, int64_t a, int64_t b,
		 struct comparison *comparison, struct err *err)
{
	const char *const *kinds = WORDS("pin", "result", "volatile", "context", "unshared");
	struct rows *lists[] = { &comparison->pins, &comparison->results, &comparison->volatiles,
				 &comparison->context, &comparison->unshared };
	struct params runs = PARAMS(value_integer(a), value_integer(b));
	struct rows all;

	*comparison = (struct comparison){ a, b };
	if (rules_add_notice(arena, lab, a, &comparison->notices, err) < 0 ||
	    (b != a && rules_add_notice(arena, lab, b, &comparison->notices, err) < 0) ||
	    changes_find(arena, lab, a, b, &comparison->changes, err) < 0 ||
	    db_select(lab->db, arena, "compare.differences",
		      PARAMS(runs.at[0], runs.at[1], value_text(comparison->changes.name_a),
			     value_text(comparison->changes.name_b)),
		      &all, err) < 0)
		return -1;
	/* The last column says which list a row is for. */
	ARRAY_EACH(list, lists) {
		(*list)->columns = all.columns;
		(*list)->columns.len--;
		VEC_EACH(row, &all) {
			if (text_equal(rows_text(&all, row, "kind"), kinds[list - lists]))
				*VEC_PUSH(arena, *list) = *row;
		}
	}
	return db_select(lab->db, arena, "compare.gaps",
			 PARAMS(runs.at[0], runs.at[1], value_text(offline_axes(arena))),
			 &comparison->gaps, err);
}

const char *comparison_verdict(const struct comparison *comparison)
{
	if (comparison->gaps.len > 0)
		return "incomplete";
	return comparison->pins.len + comparison->results.len > 0 ? "different" : "identical";
}

static struct value brief(struct arena *arena, struct value value)
{
	return value.text && text_is_hex(value.text, DIGEST_HEX_LEN, DIGEST_HEX_LEN)
		       ? value_text(arena_copy(arena, value.text, SHORT_HASH))
		       : value;
}

static void add_list(const struct comparison *comparison, const char *title,
		     const struct rows *rows, struct buf *out)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct rows shown = { 0 };

	if (rows->len == 0)
		return;
	strs_add_all(&arena, &shown.columns,
		     WORDS(title, "", "", arena_printf(&arena, "run %" PRId64, comparison->a),
			   arena_printf(&arena, "run %" PRId64, comparison->b)));
	VEC_EACH(row, rows) {
		struct value *cells = rows_add(&arena, &shown);

		for (size_t i = 0; i < shown.columns.len; i++)
			cells[i] = brief(&arena, row->cell[i]);
	}
	table_text(&shown, out);
	buf_puts(out, "\n");
}

/* Less the boundaries, which changes_text puts in words. */
static struct rows other_results(struct arena *arena, const struct rows *results)
{
	struct rows rest = { results->columns };

	VEC_EACH(row, results) {
		if (!text_equal(rows_text(results, row, "about"), "boundary") ||
		    !rows_text(results, row, "a") || !rows_text(results, row, "b"))
			*VEC_PUSH(arena, &rest) = *row;
	}
	return rest;
}

void comparison_text(const struct comparison *comparison, struct buf *out)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const struct rows *gaps = &comparison->gaps;
	struct rows results = other_results(&arena, &comparison->results);

	changes_text(&comparison->changes, out);
	add_list(comparison, "Pins", &comparison->pins, out);
	add_list(comparison, "Results", &results, out);
	add_list(comparison, "Not measured by both", &comparison->unshared, out);
	add_list(comparison, "Changed alongside", &comparison->context, out);
	add_list(comparison, "Volatile, not judged", &comparison->volatiles, out);
	VEC_EACH(notice, &comparison->notices)
		buf_printf(out, "Note: %s.\n", *notice);
	VEC_EACH(row, gaps)
		buf_printf(
			out, "%s\n",
			text_printable(&arena,
				       arena_printf(&arena, "In run %s, %s could not run (%s): %s",
						    rows_text(gaps, row, "run"),
						    rows_text(gaps, row, "target"),
						    rows_text(gaps, row, "axes"),
						    rows_text(gaps, row, "reason"))));
	buf_printf(out, "%sRun %" PRId64 " against run %" PRId64 ": %s\n", gaps->len ? "\n" : "",
		   comparison->b, comparison->a, comparison_verdict(comparison));
}

json_t *comparison_json(const struct comparison *comparison)
{
	json_t *object = json_pack(
		"{ss sI sI so so so so so so so}", "verdict", comparison_verdict(comparison), "a",
		(json_int_t)comparison->a, "b", (json_int_t)comparison->b, "pins",
		table_json(&comparison->pins), "results", table_json(&comparison->results),
		"context", table_json(&comparison->context), "volatile",
		table_json(&comparison->volatiles), "incomplete", table_json(&comparison->gaps),
		"not_compared", table_json(&comparison->unshared), "notes",
		json_texts(&comparison->notices));

	changes_put_json(&comparison->changes, object);
	return object;
}
