#include "ledger/basis.h"

#include <string.h>

#include "base/url.h"

enum {
	DEEPEST_BUILD = 16 /* pinlab's own go three deep, but an import may say anything */
};

static struct basis_item *find(struct basis *basis, const char *sha256, int depth, struct err *err);

static void index_pins(struct basis *basis)
{
	VEC_EACH(row, &basis->pins) {
		const char *commit = rows_text(&basis->pins, row, "commit_id");
		const char *key = commit ? commit : rows_text(&basis->pins, row, "sha256");
		struct rows *pins = key ? map_get(&basis->pins_by_key, key) : NULL;

		if (!key)
			continue;
		if (!pins) {
			pins = ARENA_NEW(&basis->arena, struct rows);
			pins->columns = basis->pins.columns;
			map_put(&basis->arena, &basis->pins_by_key, key, pins);
		}
		*VEC_PUSH(&basis->arena, pins) = *row;
	}
}

/* The lab's own rows come first. If it has any, imported ones do not count. */
static int select_best(struct basis *basis, const char *statement, const char *sha256,
		       struct rows *rows, struct err *err)
{
	if (db_select(basis->db, &basis->arena, statement, PARAMS(basis->entry, value_text(sha256)),
		      rows, err) < 0)
		return -1;
	while (rows->len > 0 && rows_integer(rows, &rows->at[rows->len - 1], "imported") !=
					rows_integer(rows, rows->at, "imported"))
		rows->len--;
	return 0;
}

/* An older lab may have recorded an address with a secret in it. No bundle or report repeats that.
 */
static void redact_downloads(struct arena *arena, struct rows *downloads)
{
	int column = text_index(downloads->columns.at, "address");

	VEC_EACH(row, downloads) {
		struct value *address = &row->cell[column];

		address->text = url_redact(arena, address->text);
		address->size = strlen(address->text);
	}
}

static void find_pins(const struct basis *basis, struct basis_item *item)
{
	const struct rows *pins = map_get(&basis->pins_by_key, item->artifact.digest.hex);

	VEC_EACH(row, &item->downloads) {
		const char *commit = rows_text(&item->downloads, row, "commit_id");

		if (!pins && commit)
			pins = map_get(&basis->pins_by_key, commit);
	}
	if (pins)
		item->pins = *pins;
}

/* The same bytes may have come from other inputs in another run. The grounded ones are this run's.
 */
static int find_build(struct basis *basis, struct basis_item *item, int depth, struct err *err)
{
	struct rows builds;

	if (select_best(basis, "basis.builds", item->artifact.digest.hex, &builds, err) < 0)
		return -1;
	VEC_EACH(build, &builds) {
		struct basis_items inputs = { 0 };
		bool is_grounded = true;
		struct rows rows;

		if (db_select(basis->db, &basis->arena, "basis.inputs",
			      PARAMS(build->cell[0], build->cell[1]), &rows, err) < 0)
			return -1;
		VEC_EACH(row, &rows) {
			struct basis_item *input = find(basis, row->cell[0].text, depth + 1, err);

			if (!input)
				return -1;
			is_grounded &= input->is_grounded;
			VEC_PUSH(&basis->arena, &inputs)->item = input;
		}
		if (is_grounded || !item->recipe) {
			item->role = ROLE_BUILT;
			item->recipe = build->cell[1].text;
			item->inputs = inputs;
			item->is_grounded = is_grounded;
		}
		if (is_grounded)
			break;
	}
	return 0;
}

/* A depth below 0 is for evidence. */
static struct basis_item *find(struct basis *basis, const char *sha256, int depth, struct err *err)
{
	struct basis_item *item = map_get(&basis->by_digest, sha256);
	struct rows rows;

	if (item)
		return item;
	item = ARENA_NEW(&basis->arena, struct basis_item);
	map_put(&basis->arena, &basis->by_digest, arena_strdup(&basis->arena, sha256), item);
	if (db_select(basis->db, &basis->arena, "artifact.find", PARAMS(value_text(sha256)), &rows,
		      err) < 0 ||
	    select_best(basis, "basis.downloads", sha256, &item->downloads, err) < 0)
		return NULL;
	if (rows.len > 0)
		item->artifact = artifact_of_row(&rows, rows.at);
	digest_parse(sha256, &item->artifact.digest);
	redact_downloads(&basis->arena, &item->downloads);
	find_pins(basis, item);
	item->role = depth < 0 ? ROLE_EVIDENCE : ROLE_INPUT;
	item->is_grounded = rows.len > 0 && (depth < 0 || item->pins.len > 0);
	if (item->is_grounded || rows.len == 0 || depth > DEEPEST_BUILD)
		return item;
	return find_build(basis, item, depth, err) < 0 ? NULL : item;
}

struct basis_item *basis_find(struct basis *basis, const char *sha256, struct err *err)
{
	return find(basis, sha256, 0, err);
}

static int by_digest(const void *a, const void *b)
{
	const struct basis_ref *first = a, *second = b;

	return strcmp(first->item->artifact.digest.hex, second->item->artifact.digest.hex);
}

static void list(struct basis *basis, struct basis_item *item)
{
	if (!item->is_listed)
		VEC_PUSH(&basis->arena, &basis->items)->item = item;
	item->is_listed = true;
}

static int list_roots(struct basis *basis, const struct rows *roots, bool evidence, struct err *err)
{
	VEC_EACH(row, roots) {
		struct basis_item *item;

		if (text_equal(rows_text(roots, row, "role"), "evidence") != evidence)
			continue;
		if (!(item = find(basis, rows_text(roots, row, "sha256"), evidence ? -1 : 0, err)))
			return -1;
		list(basis, item);
	}
	return 0;
}

int basis_load(struct basis *basis, struct db *db, int64_t run, struct err *err)
{
	struct arena *arena = &basis->arena;
	struct rows rows;

	basis->db = db;
	if (db_select(db, arena, "run.entry", PARAMS(value_integer(run)), &rows, err) < 0)
		return -1;
	basis->entry = value_maybe(rows.len > 0, rows_integer(&rows, rows.at, "entry"));
	if (db_select(db, arena, "basis.pins", PARAMS(basis->entry), &basis->pins, err) < 0 ||
	    db_select(db, arena, "basis.roots", PARAMS(basis->entry), &rows, err) < 0)
		return -1;
	index_pins(basis);
	if (list_roots(basis, &rows, true, err) < 0 || list_roots(basis, &rows, false, err) < 0)
		return -1;
	for (size_t i = 0; i < basis->items.len; i++) {
		const struct basis_item *item = basis->items.at[i].item;

		VEC_EACH(input, &item->inputs)
			list(basis, input->item);
	}
	VEC_SORT(&basis->items, by_digest);
	return 0;
}

void basis_free(struct basis *basis)
{
	arena_free(&basis->arena);
}
