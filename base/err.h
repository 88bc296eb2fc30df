/* Errors: what went wrong, in words for the user, and whose fault it was. */
#pragma once

#include <stdbool.h>

#define PRINTF(fmt, args) __attribute__((format(printf, fmt, args)))

enum err_kind {
	ERR_NONE,
	ERR_DIFFERS,	 /* a check found a difference */
	ERR_INPUT,	 /* wrong usage, or a bad file from the user */
	ERR_HOST,	 /* the host, the network or an engine failed */
	ERR_ABSENT,	 /* it is not to be had there, and asking again will not help */
	ERR_INTEGRITY,	 /* bytes do not match the hash that names them */
	ERR_INTERRUPTED, /* a signal asked us to stop */
};

struct err {
	enum err_kind kind;
	bool has_hint; /* err_hint has added the fix */
	char text[2048];
};

void err_fill(struct err *err, enum err_kind kind, const char *fmt, ...) PRINTF(3, 4);
void err_fill_errno(struct err *err, const char *fmt, ...) PRINTF(2, 3);
void err_prepend(struct err *err, const char *fmt, ...) PRINTF(2, 3);
void err_append(struct err *err, const char *fmt, ...) PRINTF(2, 3);

static inline int err_failure(void)
{
	return -1;
}

/*
 * Each of these is worth -1, so that a failure is one `return`. They are macros because static
 * analysis does not follow a variadic call to learn that.
 */

/* err_set(err, kind, fmt, ...) replaces the error. */
#define err_set(...) (err_fill(__VA_ARGS__), err_failure())
/* err_sys(err, fmt, ...) sets an ERR_HOST that ends in what errno says. It keeps errno. */
#define err_sys(...) (err_fill_errno(__VA_ARGS__), err_failure())
/* err_wrap(err, fmt, ...) puts context in front: "context: cause". */
#define err_wrap(...) (err_prepend(__VA_ARGS__), err_failure())
/* err_hint(err, fmt, ...) puts the fix behind: "cause; fix". */
#define err_hint(...) (err_append(__VA_ARGS__), err_failure())

/* Blames a failure on the user's input, unless it was an interruption. Returns -1. */
static inline int err_blame_input(struct err *err)
{
	if (err->kind != ERR_INTERRUPTED)
		err->kind = ERR_INPUT;
	return -1;
}
