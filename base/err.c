#include "base/err.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/url.h"

/*
 * Joins two parts of a message, either of which may be the message itself. Errors end up in the
 * ledger as reasons, so none keeps a URL's credentials.
 */
static void join(struct err *err, const char *first, const char *glue, const char *second)
{
	AUTO(arena_free) struct arena arena = { 0 };
	int cause = errno;

	snprintf(err->text, sizeof err->text, "%s",
		 url_redact_text(&arena, arena_printf(&arena, "%s%s%s", first, glue, second)));
	errno = cause;
}

/* In full: an address that was cut short before it is redacted could hide where its login ends. */
#define FORMAT_INTO(text, fmt)                         \
	do {                                           \
		va_list args;                          \
		va_start(args, fmt);                   \
		if (vasprintf(&(text), fmt, args) < 0) \
			abort();                       \
		va_end(args);                          \
	} while (0)

void err_fill(struct err *err, enum err_kind kind, const char *fmt, ...)
{
	AUTO(mem_free_text) char *text = NULL;

	FORMAT_INTO(text, fmt);
	err->kind = kind;
	err->has_hint = false;
	join(err, text, "", "");
}

void err_fill_errno(struct err *err, const char *fmt, ...)
{
	int cause = errno;
	AUTO(mem_free_text) char *text = NULL;

	FORMAT_INTO(text, fmt);
	err->kind = ERR_HOST;
	err->has_hint = false;
	join(err, text, ": ", strerror(cause));
	if (cause == ENOSPC || cause == EDQUOT)
		err_append(err, "free some space, or put the lab elsewhere with --lab");
	errno = cause;
}

void err_prepend(struct err *err, const char *fmt, ...)
{
	AUTO(mem_free_text) char *text = NULL;

	FORMAT_INTO(text, fmt);
	join(err, text, ": ", err->text);
}

void err_append(struct err *err, const char *fmt, ...)
{
	AUTO(mem_free_text) char *text = NULL;

	FORMAT_INTO(text, fmt);
	err->has_hint = true;
	join(err, err->text, "; ", text);
}
