/* SQL that a user wrote: one statement, which may only read. */
#include <string.h>

#include "base/date.h"
#include "base/interrupt.h"
#include "db/internal.h"

static int allow_reading(void *refused, int action, const char *first, const char *second,
			 const char *database, const char *view)
{
	static const char *const describing[] = { "table_info", "table_xinfo", "table_list",
						  "index_list", "index_info",  "foreign_key_list" };

	(void)second, (void)database, (void)view;
	if (action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_FUNCTION ||
	    action == SQLITE_RECURSIVE)
		return SQLITE_OK;
	/* SQLite asks this when a query first names a built-in table function such as json_each. */
	if (action == SQLITE_UPDATE && strcmp(first, "sqlite_master") == 0)
		return SQLITE_IGNORE;
	ARRAY_EACH(pragma, describing) {
		if (action == SQLITE_PRAGMA && strcasecmp(first, *pragma) == 0)
			return SQLITE_OK;
	}
	*(bool *)refused = true;
	return SQLITE_DENY;
}

static int should_stop(void *deadline)
{
	return interrupt_signal() || date_ticks() > *(int64_t *)deadline;
}

static bool has_statement(struct db *db, const char *sql)
{
	AUTO(db_finalize) sqlite3_stmt *statement = NULL;

	return sqlite3_prepare_v2(db->sqlite, sql, -1, &statement, NULL) != SQLITE_OK || statement;
}

/* SQLite refuses a write to a view before it asks the authorizer, and with no code of its own. */
static bool starts_as_write(const char *sql)
{
	static const char *const verbs[] = { "DELETE", "INSERT", "REPLACE", "UPDATE" };

	sql += strspn(sql, " \t\r\n");
	ARRAY_EACH(verb, verbs) {
		if (strncasecmp(sql, *verb, strlen(*verb)) == 0)
			return true;
	}
	return false;
}

static int run_hardened(struct db *db, struct arena *arena, const char *sql, struct params params,
			bool *refused, struct rows *out, struct err *err)
{
	AUTO(db_finalize) sqlite3_stmt *statement = NULL;
	const char *rest;
	size_t wanted;

	if (sqlite3_prepare_v2(db->sqlite, sql, -1, &statement, &rest) != SQLITE_OK) {
		*refused |= starts_as_write(sql);
		return err_set(err, ERR_INPUT, "%s", sqlite3_errmsg(db->sqlite));
	}
	if (!statement)
		return err_set(err, ERR_INPUT, "the query is empty");
	*refused = !sqlite3_stmt_readonly(statement);
	if (*refused)
		return -1;
	if (has_statement(db, rest))
		return err_set(err, ERR_INPUT, "give one statement at a time");
	wanted = (size_t)sqlite3_bind_parameter_count(statement);
	if (wanted > params.len)
		return err_set(err, ERR_INPUT, "the query has a parameter that is given no value");
	params.len = wanted;
	if (db_step(db, statement, params, arena, out, err) == 0)
		return 0;
	return sqlite3_errcode(db->sqlite) == SQLITE_ERROR
		       ? err_set(err, ERR_INPUT, "%s", sqlite3_errmsg(db->sqlite))
		       : -1;
}

int db_ask(struct db *db, struct arena *arena, const char *sql, struct params params,
	   const struct limit *time, struct rows *out, struct err *err)
{
	int64_t deadline = time ? date_ticks() + (int64_t)time->most * 1000 : INT64_MAX;
	bool refused = false;
	int result;

	sqlite3_set_authorizer(db->sqlite, allow_reading, &refused);
	sqlite3_progress_handler(db->sqlite, 10000, should_stop, &deadline);
	result = run_hardened(db, arena, sql, params, &refused, out, err);
	sqlite3_progress_handler(db->sqlite, 0, NULL, NULL);
	sqlite3_set_authorizer(db->sqlite, NULL, NULL);
	if (interrupt_check(err) < 0)
		return -1;
	if (result < 0 && time && date_ticks() > deadline)
		return limit_exceeded(time, err);
	if (result < 0 && refused)
		return err_set(err, ERR_INPUT, "the ledger is read-only; use SELECT");
	return result;
}

/* What the functions of a query depend on, besides their arguments. */
struct calls {
	const char *unrepeatable;
	bool reads_dates;
};

static int note_call(void *context, int action, const char *first, const char *name,
		     const char *database, const char *view)
{
	static const char *const unrepeatable[] = { "changes",
						    "current_date",
						    "current_time",
						    "current_timestamp",
						    "last_insert_rowid",
						    "random",
						    "randomblob",
						    "sqlite_source_id",
						    "sqlite_version",
						    "total_changes",
						    NULL };
	struct calls *calls = context;

	if (action == SQLITE_FUNCTION) {
		int index = text_index(unrepeatable, name);

		calls->unrepeatable = index >= 0 ? unrepeatable[index] : calls->unrepeatable;
		calls->reads_dates |= text_index(WORDS("date", "datetime", "julianday", "strftime",
						       "time", "timediff", "unixepoch"),
						 name) >= 0;
	}
	return allow_reading(&(bool){ false }, action, first, name, database, view);
}

int db_ask_repeatable(struct db *db, struct arena *arena, const char *sql, struct params params,
		      const struct limit *time, struct rows *out, struct err *err)
{
	static const char *const clocks[] = { "'now'",	"'localtime'", "date()",
					      "time()", "julianday()", "unixepoch()" };
	struct calls calls = { 0 };

	sqlite3_set_authorizer(db->sqlite, note_call, &calls);
	has_statement(db, sql);
	sqlite3_set_authorizer(db->sqlite, NULL, NULL);
	ARRAY_EACH(clock, clocks) {
		if (calls.reads_dates && strcasestr(sql, *clock))
			calls.unrepeatable = *clock;
	}
	if (calls.unrepeatable)
		return err_set(err, ERR_INPUT,
			       "with %s an audit would get another answer; leave it out, and take "
			       "the day from the column as_of",
			       calls.unrepeatable);
	return db_ask(db, arena, sql, params, time, out, err);
}
