/* Opening the database, transactions, and running named statements. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "db/internal.h"

enum {
	BUSY_WAIT_MS = 120000,
	BUSY_STEP_MS = 5,
	FINISH_MS = 200 /* after a signal, for what was nearly done */
};

/* What begins after a signal is the record of the interruption, and is left to finish. */
static int should_stop(void *context)
{
	const struct db *db = context;

	return db->began_before_signal && interrupt_elapsed() > FINISH_MS;
}

static void watch_for_signal(struct db *db)
{
	if (sqlite3_get_autocommit(db->sqlite))
		db->began_before_signal = !interrupt_signal();
	sqlite3_progress_handler(db->sqlite, 10000, should_stop, db);
}

static int wait_while_busy(void *db, int tries)
{
	sqlite3_sleep(BUSY_STEP_MS);
	return tries < BUSY_WAIT_MS / BUSY_STEP_MS && !should_stop(db);
}

int db_fail(const struct db *db, struct err *err)
{
	int code = sqlite3_errcode(db->sqlite), cause = sqlite3_system_errno(db->sqlite);

	if ((code == SQLITE_INTERRUPT || code == SQLITE_BUSY) && interrupt_check(err) < 0)
		return -1;
	if (sqlite3_extended_errcode(db->sqlite) == SQLITE_READONLY_ROLLBACK)
		return err_set(err, ERR_HOST,
			       "a command was killed while it wrote %s; run 'pinlab audit' as "
			       "someone who can write there, or on a copy of the lab",
			       db->path);
	err_fill(err, ERR_HOST, "%s: %s", db->path, sqlite3_errmsg(db->sqlite));
	if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0)
		err_fill(err, ERR_HOST, "%s (%s)", err->text, strerror(cause));
	if (code == SQLITE_CONSTRAINT || code == SQLITE_ERROR)
		err->kind = ERR_INTEGRITY; /* the rows or the schema are not what they should be */
	if (code == SQLITE_FULL)
		return err_hint(err, "free some space, or put the lab elsewhere with --lab");
	if (code != SQLITE_NOTADB && code != SQLITE_CORRUPT)
		return -1;
	err->kind = ERR_INTEGRITY;
	return err_hint(err, "restore it from a copy, or start another lab with --lab");
}

int db_script(struct db *db, const char *sql, struct err *err)
{
	watch_for_signal(db);
	return sqlite3_exec(db->sqlite, sql, NULL, NULL, NULL) == SQLITE_OK ? 0 : db_fail(db, err);
}

static void index_statements(struct db *db)
{
	static const char marker[] = "\n-- name: ";

	for (const struct asset *file = NULL; (file = asset_next("db/statements/", file));) {
		for (const char *at = file->data; (at = strstr(at, marker));) {
			const char *name = at + strlen(marker);

			at = strchrnul(name, '\n');
			*VEC_PUSH(&db->arena, &db->statements) = (struct statement){
				.name = arena_copy(&db->arena, name, (size_t)(at - name)),
				.sql = at,
			};
		}
	}
	VEC_EACH(statement, &db->statements)
		map_put(&db->arena, &db->by_name, statement->name, statement);
}

/* A writer that was killed leaves a journal, which only a writable connection can roll back. */
static void roll_back_killed_writer(struct db *db)
{
	sqlite3 *writer = NULL;

	if (!file_exists(arena_printf(&db->arena, "%s-journal", db->path)))
		return;
	if (sqlite3_open_v2(db->path, &writer, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK)
		sqlite3_exec(writer, "PRAGMA user_version", NULL, NULL, NULL);
	sqlite3_close(writer);
}

int db_connect(struct db *db, const char *path, bool writable, struct err *err)
{
	int flags = writable ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;

	/* Its count of memory takes a lock for each allocation. Only the first call has an effect.
	 */
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	if (!writable)
		roll_back_killed_writer(db);
	if (sqlite3_open_v2(path, &db->sqlite, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
		return db_fail(db, err);
	sqlite3_busy_handler(db->sqlite, wait_while_busy, db);
	sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_ENABLE_FKEY, 1, NULL);
	/* Otherwise a misspelt "column" is silently a string. */
	sqlite3_db_config(db->sqlite, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
	return 0;
}

int db_open_as(const char *path, bool writable, const struct strs *formats, struct db **out,
	       struct err *err)
{
	struct db *db = mem_check(calloc(1, sizeof *db));

	db->path = arena_strdup(&db->arena, path);
	index_statements(db);
	if (db_connect(db, path, writable, err) < 0 || db_migrate(db, writable, formats, err) < 0) {
		db_close(db);
		return -1;
	}
	sqlite3_limit(db->sqlite, SQLITE_LIMIT_ATTACHED, 0);
	*out = db;
	return 0;
}

int db_open(const char *path, bool writable, struct db **out, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs formats = db_formats(&arena);

	return db_open_as(path, writable, &formats, out, err);
}

void db_close(struct db *db)
{
	if (!db)
		return;
	VEC_EACH(statement, &db->statements)
		sqlite3_finalize(statement->prepared);
	sqlite3_close(db->sqlite);
	arena_free(&db->arena);
	free(db);
}

int db_open_blank(struct db **out, struct err *err)
{
	if (db_open(":memory:", true, out, err) < 0)
		return -1;
	sqlite3_db_config((*out)->sqlite, SQLITE_DBCONFIG_ENABLE_FKEY, 0, NULL);
	return 0;
}

void db_release(struct db **db)
{
	db_close(*db);
}

int db_begin_reading(struct db *db, struct err *err)
{
	return db_script(db, "BEGIN", err);
}

int db_begin(struct db *db, struct err *err)
{
	return db_script(db, "BEGIN IMMEDIATE", err);
}

int db_commit(struct db *db, struct err *err)
{
	return db_script(db, "COMMIT", err);
}

void db_rollback(struct db *db)
{
	if (!sqlite3_get_autocommit(db->sqlite))
		sqlite3_exec(db->sqlite, "ROLLBACK", NULL, NULL, NULL);
}

static int bind(sqlite3_stmt *statement, int index, const struct value *value)
{
	switch (value->type) {
	case VALUE_INTEGER:
		return sqlite3_bind_int64(statement, index, value->integer);
	case VALUE_REAL:
		return sqlite3_bind_double(statement, index, value->real);
	case VALUE_TEXT:
		return sqlite3_bind_text64(statement, index, value->text, value->size,
					   SQLITE_STATIC, SQLITE_UTF8);
	case VALUE_BLOB:
		return sqlite3_bind_blob64(statement, index, value->text, value->size,
					   SQLITE_STATIC);
	default:
		return sqlite3_bind_null(statement, index);
	}
}

static void add_row(struct arena *arena, sqlite3_stmt *statement, struct rows *rows)
{
	static const enum value_type types[] = {
		[SQLITE_INTEGER] = VALUE_INTEGER, [SQLITE_FLOAT] = VALUE_REAL,
		[SQLITE_TEXT] = VALUE_TEXT,	  [SQLITE_BLOB] = VALUE_BLOB,
		[SQLITE_NULL] = VALUE_NULL,
	};
	struct value *cells = rows_add(arena, rows);

	for (size_t i = 0; i < rows->columns.len; i++) {
		sqlite3_value *value = sqlite3_column_value(statement, (int)i);
		const void *bytes;

		cells[i].type = types[sqlite3_value_type(value)];
		if (cells[i].type == VALUE_NULL)
			continue;
		if (cells[i].type == VALUE_INTEGER)
			cells[i].integer = sqlite3_value_int64(value);
		if (cells[i].type == VALUE_REAL)
			cells[i].real = sqlite3_value_double(value);
		bytes = sqlite3_value_text(value);
		rows_set_text(arena, rows, i, bytes, (size_t)sqlite3_value_bytes(value));
	}
}

int db_step(struct db *db, sqlite3_stmt *statement, struct params params, struct arena *arena,
	    struct rows *out, struct err *err)
{
	int columns = out ? sqlite3_column_count(statement) : 0, code = SQLITE_OK, result;

	if (out)
		*out = (struct rows){ 0 };
	for (int i = 0; i < columns; i++)
		strs_add(arena, &out->columns,
			 arena_strdup(arena, sqlite3_column_name(statement, i)));
	for (size_t i = 0; i < params.len && code == SQLITE_OK; i++)
		code = bind(statement, (int)i + 1, &params.at[i]);
	while ((code == SQLITE_OK || code == SQLITE_ROW) &&
	       (code = sqlite3_step(statement)) == SQLITE_ROW) {
		if (out)
			add_row(arena, statement, out);
	}
	result = code == SQLITE_DONE ? 0 : db_fail(db, err);
	sqlite3_reset(statement);
	sqlite3_clear_bindings(statement);
	return result;
}

void db_finalize(sqlite3_stmt **statement)
{
	sqlite3_finalize(*statement);
}

int db_select(struct db *db, struct arena *arena, const char *name, struct params params,
	      struct rows *out, struct err *err)
{
	struct statement *known = map_get(&db->by_name, name);

	watch_for_signal(db);
	if (should_stop(db))
		return interrupt_check(err);
	if (known && !known->prepared &&
	    sqlite3_prepare_v2(db->sqlite, known->sql, -1, &known->prepared, NULL) != SQLITE_OK)
		return db_fail(db, err);
	if (!known || (size_t)sqlite3_bind_parameter_count(known->prepared) != params.len)
		return err_set(err, ERR_HOST, "a bug in pinlab: no statement %s takes %zu values",
			       name, params.len);
	return db_step(db, known->prepared, params, arena, out, err);
}

int db_run(struct db *db, const char *name, struct params params, struct err *err)
{
	return db_select(db, NULL, name, params, NULL, err);
}
