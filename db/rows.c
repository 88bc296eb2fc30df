#include "db/rows.h"

#include <string.h>

struct value value_text(const char *text)
{
	if (!text)
		return (struct value){ .type = VALUE_NULL };
	return (struct value){ .type = VALUE_TEXT, .text = text, .size = (uint32_t)strlen(text) };
}

struct value value_integer(int64_t integer)
{
	return (struct value){ .type = VALUE_INTEGER, .integer = integer };
}

struct value value_maybe(bool known, int64_t integer)
{
	return known ? value_integer(integer) : value_text(NULL);
}

struct value *rows_add(struct arena *arena, struct rows *rows)
{
	struct value *cells = arena_alloc(arena, rows->columns.len * sizeof *cells);

	VEC_PUSH(arena, rows)->cell = cells;
	return cells;
}

void rows_set_text(struct arena *arena, struct rows *rows, size_t column, const void *bytes,
		   size_t size)
{
	struct value *cell = &rows->at[rows->len - 1].cell[column];
	const struct value *above = rows->len > 1 ? &rows->at[rows->len - 2].cell[column] : NULL;
	bool is_same =
		above && size > 0 && above->size == size && memcmp(above->text, bytes, size) == 0;

	cell->text = is_same ? above->text : arena_copy(arena, bytes, size);
	cell->size = (uint32_t)size;
}

const struct value *rows_cell(const struct rows *rows, const struct row *row, const char *column)
{
	static const struct value null;

	for (size_t i = 0; i < rows->columns.len; i++) {
		if (strcmp(rows->columns.at[i], column) == 0)
			return &row->cell[i];
	}
	return &null;
}

const char *rows_text(const struct rows *rows, const struct row *row, const char *column)
{
	return row ? rows_cell(rows, row, column)->text : NULL;
}

struct digest rows_digest(const struct rows *rows, const struct row *row, const char *column)
{
	const char *text = rows_text(rows, row, column);
	struct digest digest;

	return text && digest_parse(text, &digest) ? digest : (struct digest){ 0 };
}

int64_t rows_integer(const struct rows *rows, const struct row *row, const char *column)
{
	const struct value *cell = row ? rows_cell(rows, row, column) : NULL;

	return cell && cell->type == VALUE_INTEGER ? cell->integer : 0;
}

void rows_add_texts(struct arena *arena, struct rows *rows, const char *const texts[])
{
	struct value *cells = rows_add(arena, rows);

	for (size_t i = 0; i < rows->columns.len; i++)
		cells[i] = value_text(texts[i]);
}
