/* The ledger's format. Format N is the result of running db/schema/001.sql up to N, in order. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "db/header.h"
#include "db/internal.h"

enum {
	APPLICATION_ID = 0x70696e6c, /* "pinl" */
	APPLICATION_ID_OFFSET = 68   /* in SQLite's file format */
};

bool db_is_ledger(const char *path)
{
	AUTO(close_fd) int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	uint32_t id;

	return pread(fd, &id, sizeof id, APPLICATION_ID_OFFSET) == sizeof id &&
	       ntohl(id) == APPLICATION_ID;
}

struct strs db_formats(struct arena *arena)
{
	struct strs scripts = { 0 };

	for (const struct asset *file = NULL; (file = asset_next("db/schema/", file));)
		strs_add(arena, &scripts, file->data);
	return scripts;
}

static int read_integer(struct db *db, const char *sql, int64_t *out, struct err *err)
{
	AUTO(db_finalize) sqlite3_stmt *statement = NULL;

	if (sqlite3_prepare_v2(db->sqlite, sql, -1, &statement, NULL) != SQLITE_OK ||
	    sqlite3_step(statement) != SQLITE_ROW) {
		db_fail(db, err);
		return -1;
	}
	*out = sqlite3_column_int64(statement, 0);
	return 0;
}

/* Reads the format's number, which is 0 for an empty database. Call it inside a transaction. */
static int read_format(struct db *db, int64_t newest, int64_t *format, struct err *err)
{
	int64_t application, objects;

	if (read_integer(db, "PRAGMA user_version", format, err) < 0 ||
	    read_integer(db, "PRAGMA application_id", &application, err) < 0 ||
	    read_integer(db, "SELECT count(*) FROM sqlite_schema", &objects, err) < 0)
		return -1;
	if (*format < 0 || (application != APPLICATION_ID && (objects > 0 || *format != 0)))
		return err_set(err, ERR_INPUT,
			       "%s is not a pinlab ledger; choose another directory with --lab",
			       db->path);
	if (*format > newest)
		return err_set(err, ERR_INPUT,
			       "%s has format %" PRId64 " and this pinlab reads up to %" PRId64
			       "; use a newer pinlab",
			       db->path, *format, newest);
	return 0;
}

static int apply_missing(struct db *db, const struct strs *scripts, struct err *err)
{
	int64_t format;

	if (db_begin(db, err) < 0 || read_format(db, (int64_t)scripts->len, &format, err) < 0)
		return -1;
	for (size_t i = (size_t)format; i < scripts->len; i++) {
		if (db_script(db, scripts->at[i], err) < 0)
			return -1;
	}
	if (db_script(db,
		      arena_printf(&db->arena,
				   "PRAGMA application_id = %d; PRAGMA user_version = %zu",
				   APPLICATION_ID, scripts->len),
		      err) < 0)
		return -1;
	return db_commit(db, err);
}

/* A reader must not change the file, so it goes on with a copy in memory. */
static int move_to_memory(struct db *db, struct err *err)
{
	const unsigned flags = SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE;
	sqlite3_int64 size;
	unsigned char *bytes = sqlite3_serialize(db->sqlite, "main", &size, 0);

	sqlite3_close(db->sqlite);
	if (db_connect(db, ":memory:", true, err) < 0) {
		sqlite3_free(bytes);
		return -1;
	}
	return size == 0 || sqlite3_deserialize(db->sqlite, "main", mem_check(bytes), size, size,
						flags) == SQLITE_OK
		       ? 0
		       : db_fail(db, err);
}

int db_migrate(struct db *db, bool writable, const struct strs *scripts, struct err *err)
{
	int64_t format;

	if (db_script(db, "BEGIN", err) < 0 ||
	    read_format(db, (int64_t)scripts->len, &format, err) < 0 || db_commit(db, err) < 0)
		return -1;
	if (format == (int64_t)scripts->len)
		return 0;
	if (!writable && move_to_memory(db, err) < 0)
		return -1;
	return apply_missing(db, scripts, err);
}
