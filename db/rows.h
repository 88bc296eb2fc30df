/* Values as SQLite has them, and tables of them. */
#pragma once

#include <stdint.h>

#include "base/digest.h"
#include "base/text.h"

enum value_type {
	VALUE_NULL,
	VALUE_INTEGER,
	VALUE_REAL,
	VALUE_TEXT,
	VALUE_BLOB,
};

struct value {
	enum value_type type;
	uint32_t size; /* in a result, the length of `text`; SQLite holds nothing longer */
	union {
		int64_t integer;
		double real;
	};
	const char *text; /* in a result, the text form of any type but NULL */
};

struct row {
	struct value *cell;
};

struct rows {
	struct strs columns;
	struct row *at;
	size_t len, cap;
};

/* Text, or NULL for NULL. */
struct value value_text(const char *text);
struct value value_integer(int64_t integer);
/* An integer if it is `known`, otherwise NULL. */
struct value value_maybe(bool known, int64_t integer);

/* Appends a row of NULLs and returns its cells. */
struct value *rows_add(struct arena *arena, struct rows *rows);
/* Gives a cell of the last row its text, which it shares with the cell above if that can be. */
void rows_set_text(struct arena *arena, struct rows *rows, size_t column, const void *bytes,
		   size_t size);
/* Appends a row from one text, or NULL, for each column. */
void rows_add_texts(struct arena *arena, struct rows *rows, const char *const texts[]);
/* As rows_cell, for its text: NULL for NULL, or if `row` is. */
const char *rows_text(const struct rows *rows, const struct row *row, const char *column);
/* The cell of `row` in the column of that name; a NULL value if there is no such column. */
const struct value *rows_cell(const struct rows *rows, const struct row *row, const char *column);
/* As rows_cell, for an integer: 0 for anything else. */
int64_t rows_integer(const struct rows *rows, const struct row *row, const char *column);
/* As rows_cell, for a SHA-256: none unless the cell holds one. */
struct digest rows_digest(const struct rows *rows, const struct row *row, const char *column);
