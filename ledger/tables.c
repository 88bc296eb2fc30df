#include "ledger/tables.h"

#include <string.h>

int tables_read(struct arena *arena, struct db *db, int64_t entry, struct tables *tables,
		struct err *err)
{
	struct rows names;

	/* The tables come from the schema itself, so that a new one cannot be forgotten. */
	if (db_select(db, arena, "entry.tables", NO_PARAMS, &names, err) < 0)
		return -1;
	*tables = (struct tables){ 0 };
	VEC_EACH(name, &names) {
		struct table table = { name->cell[0].text };

		if (db_select_entry(db, arena, table.name, entry, &table.rows, err) < 0)
			return -1;
		if (table.rows.len > 0)
			*VEC_PUSH(arena, tables) = table;
	}
	return 0;
}

const struct rows *tables_get(const struct tables *tables, const char *name)
{
	static const struct rows none;

	VEC_EACH(table, tables) {
		if (strcmp(table->name, name) == 0)
			return &table->rows;
	}
	return &none;
}

/* Text that JSON cannot hold goes as hex, since a seal covers its very bytes. */
static json_t *value_to_json(const struct value *value)
{
	AUTO(arena_free) struct arena arena = { 0 };
	json_t *text;
	char *hex;

	if (value->type == VALUE_NULL)
		return json_null();
	if (value->type == VALUE_INTEGER)
		return json_integer(value->integer);
	if (strlen(value->text) == value->size && (text = json_string(value->text)))
		return text;
	hex = arena_alloc(&arena, value->size * 2 + 1);
	text_to_hex(value->text, value->size, hex);
	return json_pack("{ss}", "hex", hex);
}

static bool value_from_json(struct arena *arena, const json_t *json, struct value *value)
{
	const char *hex = json_get_text(json, "hex");

	if (json_is_integer(json)) {
		const char *digits = arena_printf(arena, "%lld", json_integer_value(json));

		*value = (struct value){ VALUE_INTEGER, json_integer_value(json), 0, digits,
					 strlen(digits) };
	} else if (hex) {
		char *bytes = arena_alloc(arena, strlen(hex) / 2 + 1);

		*value = (struct value){ VALUE_TEXT, .text = bytes, .size = strlen(hex) / 2 };
		return text_from_hex(hex, bytes, value->size);
	} else {
		*value = value_text(arena_strdup(arena, json_string_value(json)));
	}
	return value->type != VALUE_NULL || json_is_null(json);
}

json_t *tables_to_json(const struct tables *tables)
{
	json_t *json = json_object();

	VEC_EACH(table, tables) {
		json_t *member = json_child_object(json, table->name);
		json_t *list = json_child_array(member, "rows");

		json_put(member, "columns", json_texts(&table->rows.columns));
		VEC_EACH(row, &table->rows) {
			json_t *cells = json_push(list, json_array());

			for (size_t i = 0; i < table->rows.columns.len; i++)
				json_push(cells, value_to_json(&row->cell[i]));
		}
	}
	return json;
}

static bool rows_from_json(struct arena *arena, const json_t *json, struct rows *rows)
{
	struct strs columns = json_to_strs(arena, json_object_get(json, "columns"));
	json_t *cells;
	size_t index;

	if (columns.len == 0 || columns.len > DB_MOST_COLUMNS)
		return false;
	VEC_EACH(column, &columns)
		strs_add_unique(arena, &rows->columns, *column);
	json_array_foreach(json_object_get(json, "rows"), index, cells) {
		struct value *values = rows_add(arena, rows);

		if (json_array_size(cells) != columns.len || rows->columns.len != columns.len)
			return false;
		for (size_t i = 0; i < columns.len; i++) {
			if (!value_from_json(arena, json_array_get(cells, i), &values[i]))
				return false;
		}
	}
	return true;
}

bool tables_from_json(struct arena *arena, const json_t *json, struct tables *tables)
{
	struct strs names = json_keys(arena, json);

	*tables = (struct tables){ 0 };
	VEC_EACH(name, &names) {
		struct table *table = VEC_PUSH(arena, tables);

		table->name = arena_strdup(arena, *name);
		if (!rows_from_json(arena, json_object_get(json, *name), &table->rows))
			return false;
	}
	return json_is_object(json);
}

/*
 * Columns go by name and NULLs are left out, so a later format can add or reorder columns
 * without breaking old seals.
 */
static struct digest hash_row(const struct rows *rows, const struct row *row,
			      const struct strs *sorted_columns)
{
	static const char *const types[] = { [VALUE_INTEGER] = "integer",
					     [VALUE_REAL] = "real",
					     [VALUE_TEXT] = "text",
					     [VALUE_BLOB] = "blob" };
	AUTO(hasher_free) struct hasher hasher = hasher_new();

	VEC_EACH(column, sorted_columns) {
		const struct value *value = rows_cell(rows, row, *column);

		if (value->type == VALUE_NULL)
			continue;
		hasher_add_text(&hasher, *column);
		hasher_add_text(&hasher, types[value->type]);
		hasher_add_field(&hasher, value->text, value->size);
	}
	return hasher_finish(&hasher);
}

struct digest rows_hash(const struct rows *rows, const char *const except[])
{
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(hasher_free) struct hasher hasher = hasher_new();
	struct strs columns = { 0 }, hashes = { 0 };

	VEC_EACH(column, &rows->columns) {
		if (!except || text_index(except, *column) < 0)
			strs_add(&arena, &columns, *column);
	}
	strs_sort(&columns);
	VEC_EACH(row, rows) {
		struct digest hash = hash_row(rows, row, &columns);

		strs_add(&arena, &hashes, arena_strdup(&arena, hash.hex));
	}
	strs_sort(&hashes);
	VEC_EACH(hash, &hashes)
		hasher_add_text(&hasher, *hash);
	return hasher_finish(&hasher);
}

const char *const run_tables[] = {
	"run",		"host_fact", "drift",	 "launch",	    "launch_input",
	"finding",	"detail",    "setup",	 "substitution",    "citation",
	"pin_event",	"standing",  "advisory", "advisory_record", "exposure",
	"exposed_span", "caveat",    "subject",	 "subject_engine",  "verdict",
	"claim",	"figure",    NULL,
};

const char *const local_columns[] = { "entry", "run", NULL };

const char *run_tables_differ(const struct tables *a, const struct tables *b)
{
	for (const char *const *name = run_tables; *name; name++) {
		struct digest here = rows_hash(tables_get(a, *name), local_columns);
		struct digest there = rows_hash(tables_get(b, *name), local_columns);

		if (!digest_equal(&here, &there))
			return *name;
	}
	return NULL;
}
