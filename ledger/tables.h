/* Rows of several tables, out of their database: in memory, as JSON and as hashes. */
#pragma once

#include "base/digest.h"
#include "base/json_stream.h"
#include "db/db.h"

struct table {
	const char *name;
	struct rows rows;
};

struct tables {
	struct table *at;
	size_t len, cap;
};

/* The rows that an entry has in the database now. */
int tables_read(struct arena *arena, struct db *db, int64_t entry, struct tables *tables,
		struct err *err);
/* The rows of one table; none if there is no such table. */
const struct rows *tables_get(const struct tables *tables, const char *name);
/* As one object. It sorts them by name. */
void tables_write_json(struct tables *tables, struct json_writer *writer, const char *key);
/*
 * As json_parse, for a document that has such an object as its member `key`. That goes into
 * `tables`, which is left empty if it cannot be read, and the result need not have it.
 */
json_t *tables_parse(struct arena *arena, const char *name, const struct buf *text, const char *key,
		     struct tables *tables, struct err *err);
/* A hash of the rows in any order, without the columns `except`, which may be NULL. */
struct digest rows_hash(const struct rows *rows, const char *const except[]);
/* Whether they are the same rows, in any order, but for local_columns. */
bool rows_equal(const struct rows *a, const struct rows *b);
/* As rows_equal, with rows and columns in the same order; and much cheaper. */
bool rows_are_copies(const struct rows *a, const struct rows *b);

/* The tables whose rows are a run's own, and so travel with it; NULL ends it. */
extern const char *const run_tables[];
/* The columns that number a row in one ledger, and mean nothing in another. */
extern const char *const local_columns[];
/* The first of a run's tables that is not the same in both, or NULL. */
const char *run_tables_differ(const struct tables *a, const struct tables *b);
