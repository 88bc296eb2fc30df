#include "ledger/run_inputs.h"

#include <string.h>

#include "base/url.h"

enum {
	DEEPEST_BUILD = 16 /* pinlab's own go three deep, but an import may say anything */
};

static struct run_input *find(struct run_inputs *run_inputs, const char *sha256, int depth,
			      struct err *err);

static void note_entry(struct run_inputs *run_inputs, const struct rows *rows,
		       const struct row *row)
{
	const char *number = rows_text(rows, row, "entry");

	if (number)
		map_put(&run_inputs->arena, &run_inputs->entries, number, run_inputs);
}

static void index_pins(struct run_inputs *run_inputs)
{
	VEC_EACH(row, &run_inputs->pins) {
		const char *commit = rows_text(&run_inputs->pins, row, "commit_id");
		const char *key = commit ? commit : rows_text(&run_inputs->pins, row, "sha256");
		struct rows *pins = key ? map_get(&run_inputs->pins_by_key, key) : NULL;

		note_entry(run_inputs, &run_inputs->pins, row);
		if (!key)
			continue;
		if (!pins) {
			pins = ARENA_NEW(&run_inputs->arena, struct rows);
			pins->columns = run_inputs->pins.columns;
			map_put(&run_inputs->arena, &run_inputs->pins_by_key, key, pins);
		}
		*VEC_PUSH(&run_inputs->arena, pins) = *row;
	}
}

/* The lab's own rows come first. If it has any, imported ones do not count. */
static int select_best(struct run_inputs *run_inputs, const char *statement, const char *sha256,
		       struct rows *rows, struct err *err)
{
	if (db_select(run_inputs->db, &run_inputs->arena, statement,
		      PARAMS(run_inputs->entry, value_text(sha256)), rows, err) < 0)
		return -1;
	while (rows->len > 0 && rows_integer(rows, &rows->at[rows->len - 1], "imported") !=
					rows_integer(rows, rows->at, "imported"))
		rows->len--;
	VEC_EACH(row, rows)
		note_entry(run_inputs, rows, row);
	return 0;
}

/* An older lab may have recorded an address with a secret in it. No bundle or report repeats that.
 */
static void redact_downloads(struct arena *arena, struct rows *downloads)
{
	int column = text_index(downloads->columns.at, "address");

	VEC_EACH(row, downloads) {
		struct value *address = &row->cell[column];

		*address = value_text(url_redact(arena, address->text));
	}
}

/* `key` is a hash or a commit. The pins of a whole lab are too many to load. */
static int pins_of(struct run_inputs *run_inputs, const char *key, struct rows *pins,
		   struct err *err)
{
	const struct rows *loaded = map_get(&run_inputs->pins_by_key, key);

	if (run_inputs->entry.type == VALUE_NULL)
		return db_select(run_inputs->db, &run_inputs->arena, "run_inputs.pins_of",
				 PARAMS(value_text(key)), pins, err);
	if (loaded)
		*pins = *loaded;
	return 0;
}

static int find_pins(struct run_inputs *run_inputs, struct run_input *item, struct err *err)
{
	if (pins_of(run_inputs, item->artifact.digest.hex, &item->pins, err) < 0)
		return -1;
	VEC_EACH(row, &item->downloads) {
		const char *commit = rows_text(&item->downloads, row, "commit_id");

		if (item->pins.len == 0 && commit &&
		    pins_of(run_inputs, commit, &item->pins, err) < 0)
			return -1;
	}
	return 0;
}

/* The same bytes may have come from other inputs in another run. The grounded ones are this run's.
 */
static int find_build(struct run_inputs *run_inputs, struct run_input *item, int depth,
		      struct err *err)
{
	struct rows builds;

	if (select_best(run_inputs, "run_inputs.builds", item->artifact.digest.hex, &builds, err) <
	    0)
		return -1;
	VEC_EACH(build, &builds) {
		struct run_input_list inputs = { 0 };
		bool is_grounded = true;
		struct rows rows;

		if (db_select(run_inputs->db, &run_inputs->arena, "run_inputs.inputs",
			      PARAMS(build->cell[0], build->cell[1]), &rows, err) < 0)
			return -1;
		VEC_EACH(row, &rows) {
			struct run_input *input =
				find(run_inputs, row->cell[0].text, depth + 1, err);

			if (!input)
				return -1;
			is_grounded &= input->is_grounded;
			VEC_PUSH(&run_inputs->arena, &inputs)->item = input;
		}
		if (is_grounded || !item->build_key) {
			item->role = ROLE_BUILT;
			item->build_key = build->cell[1].text;
			item->inputs = inputs;
			item->is_grounded = is_grounded;
		}
		if (is_grounded)
			break;
	}
	return 0;
}

/* A depth below 0 is for evidence. */
static struct run_input *find(struct run_inputs *run_inputs, const char *sha256, int depth,
			      struct err *err)
{
	struct run_input *item = map_get(&run_inputs->by_digest, sha256);
	struct rows rows;

	if (item)
		return item;
	item = ARENA_NEW(&run_inputs->arena, struct run_input);
	map_put(&run_inputs->arena, &run_inputs->by_digest,
		arena_strdup(&run_inputs->arena, sha256), item);
	if (db_select(run_inputs->db, &run_inputs->arena, "artifact.find",
		      PARAMS(value_text(sha256)), &rows, err) < 0 ||
	    select_best(run_inputs, "run_inputs.downloads", sha256, &item->downloads, err) < 0)
		return NULL;
	if (rows.len > 0)
		item->artifact = artifact_of_row(&rows, rows.at);
	note_entry(run_inputs, &rows, rows.at);
	digest_parse(sha256, &item->artifact.digest);
	redact_downloads(&run_inputs->arena, &item->downloads);
	if (find_pins(run_inputs, item, err) < 0)
		return NULL;
	item->role = depth < 0 ? ROLE_EVIDENCE : ROLE_INPUT;
	item->is_grounded = rows.len > 0 && (depth < 0 || item->pins.len > 0);
	if (item->is_grounded || rows.len == 0 || depth > DEEPEST_BUILD)
		return item;
	return find_build(run_inputs, item, depth, err) < 0 ? NULL : item;
}

struct run_input *run_inputs_find(struct run_inputs *run_inputs, const char *sha256,
				  struct err *err)
{
	return find(run_inputs, sha256, 0, err);
}

static int by_digest(const void *a, const void *b)
{
	const struct run_input_ref *first = a, *second = b;

	return strcmp(first->item->artifact.digest.hex, second->item->artifact.digest.hex);
}

static void list(struct run_inputs *run_inputs, struct run_input *item)
{
	if (!item->is_listed)
		VEC_PUSH(&run_inputs->arena, &run_inputs->items)->item = item;
	item->is_listed = true;
}

static int list_roots(struct run_inputs *run_inputs, const struct rows *roots, bool evidence,
		      struct err *err)
{
	VEC_EACH(row, roots) {
		struct run_input *item;

		if (text_equal(rows_text(roots, row, "role"), "evidence") != evidence)
			continue;
		if (!(item = find(run_inputs, rows_text(roots, row, "sha256"), evidence ? -1 : 0,
				  err)))
			return -1;
		list(run_inputs, item);
	}
	return 0;
}

int run_inputs_load(struct run_inputs *run_inputs, struct db *db, int64_t run, struct err *err)
{
	struct arena *arena = &run_inputs->arena;
	struct rows rows;

	run_inputs->db = db;
	if (db_select(db, arena, "run.entry", PARAMS(value_integer(run)), &rows, err) < 0)
		return -1;
	run_inputs->entry = value_maybe(rows.len > 0, rows_integer(&rows, rows.at, "entry"));
	note_entry(run_inputs, &rows, rows.at);
	if (db_select(db, arena, "run_inputs.pins", PARAMS(run_inputs->entry), &run_inputs->pins,
		      err) < 0 ||
	    db_select(db, arena, "run_inputs.roots", PARAMS(run_inputs->entry), &rows, err) < 0)
		return -1;
	index_pins(run_inputs);
	if (list_roots(run_inputs, &rows, true, err) < 0 ||
	    list_roots(run_inputs, &rows, false, err) < 0)
		return -1;
	for (size_t i = 0; i < run_inputs->items.len; i++) {
		const struct run_input *item = run_inputs->items.at[i].item;

		VEC_EACH(input, &item->inputs)
			list(run_inputs, input->item);
	}
	VEC_SORT(&run_inputs->items, by_digest);
	return 0;
}

void run_inputs_free(struct run_inputs *run_inputs)
{
	arena_free(&run_inputs->arena);
}
