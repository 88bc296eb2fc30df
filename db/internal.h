/* What the files of the gateway share. Nothing outside db/ includes this. */
#pragma once

#include <sqlite3.h>

#include "base/map.h"
#include "db/db.h"

struct statement {
	const char *name, *sql;
	sqlite3_stmt *prepared; /* on first use */
};

struct db {
	struct arena arena;
	sqlite3 *sqlite;
	const char *path;
	VEC(struct statement) statements;
	struct map by_name;
	bool began_before_signal; /* the transaction, or the statement outside one */
};

/* Turns SQLite's last error into ours. */
int db_fail(const struct db *db, struct err *err);
/* Runs fixed SQL of any number of statements. */
int db_script(struct db *db, const char *sql, struct err *err);
/* Binds, runs and resets a statement. `out` is NULL to ignore its rows. */
int db_step(struct db *db, sqlite3_stmt *statement, struct params params, struct arena *arena,
	    struct rows *out, struct err *err);
void db_finalize(sqlite3_stmt **statement);
/* Checks the format's version, and applies the scripts that it lacks in one transaction. */
int db_migrate(struct db *db, bool writable, const struct strs *scripts, struct err *err);
int db_connect(struct db *db, const char *path, bool writable, struct err *err);
