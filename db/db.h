/*
 * The gateway to SQLite. pinlab's own statements are called by name: each stands in a file of
 * db/statements/, under a line "-- name: NAME".
 */
#pragma once

#include "base/limit.h"
#include "db/rows.h"

enum {
	DB_MOST_COLUMNS = 100
};

struct db;

struct params {
	const struct value *at;
	size_t len;
};

#define PARAMS(...)                                              \
	((struct params){ (const struct value[]){ __VA_ARGS__ }, \
			  sizeof((const struct value[]){ __VA_ARGS__ }) / sizeof(struct value) })
#define NO_PARAMS ((struct params){ 0 })

/* Opens a ledger. One of an older format is migrated: in the file if `writable`, else in memory. */
int db_open(const char *path, bool writable, struct db **out, struct err *err);
/* The script that makes each format from the one before; and db_open with other scripts, for tests.
 */
struct strs db_formats(struct arena *arena);
int db_open_as(const char *path, bool writable, const struct strs *formats, struct db **out,
	       struct err *err);
void db_close(struct db *db);
/* An empty ledger in memory, in which rows may refer to rows that it lacks. */
int db_open_blank(struct db **out, struct err *err);
void db_release(struct db **db);

/* Starts the one write transaction, waiting for any other writer. */
int db_begin(struct db *db, struct err *err);
/* Starts a transaction that only reads, and so sees one state throughout. */
int db_begin_reading(struct db *db, struct err *err);
int db_commit(struct db *db, struct err *err);
void db_rollback(struct db *db);

/* Runs a named statement that returns nothing. */
int db_run(struct db *db, const char *name, struct params params, struct err *err);
/* Runs a named statement. The result lives in `arena`. */
int db_select(struct db *db, struct arena *arena, const char *name, struct params params,
	      struct rows *out, struct err *err);
/* Every row of `table` that belongs to one entry of the ledger. */
int db_select_entry(struct db *db, struct arena *arena, const char *table, int64_t entry,
		    struct rows *out, struct err *err);
/* How many rows `table` has, counted without trusting any index. */
int db_count(struct db *db, const char *table, int64_t *count, struct err *err);
/* Adds rows to `table` by the names of their columns, as one entry's. Leaves out `except`. */
int db_insert_entry(struct db *db, const char *table, int64_t entry, const struct rows *rows,
		    const char *const except[], struct err *err);
/*
 * Runs one statement that a user wrote. SQLite refuses it anything but reading this database.
 * It may use fewer parameters than it is given. `time` may be NULL. Its faults are ERR_INPUT.
 */
int db_ask(struct db *db, struct arena *arena, const char *sql, struct params params,
	   const struct limit *time, struct rows *out, struct err *err);
/* As db_ask, but it refuses a query whose answer would depend on chance, the clock or the host. */
int db_ask_repeatable(struct db *db, struct arena *arena, const char *sql, struct params params,
		      const struct limit *time, struct rows *out, struct err *err);
