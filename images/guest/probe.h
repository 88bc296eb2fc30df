/*
 * The probe: a static program that reports what it can see and call, one JSON object to a line.
 * It judges nothing. It reads files and makes single harmless calls.
 */
#pragma once

#include "base/buf.h"
#include "base/text.h"

/* A file commands/NAME.c defines an array guest_NAME of these, which a zeroed one ends. */
struct guest_command {
	const char *name;
	int (*run)(void); /* returns the exit status */
};

/* Those arrays, and then NULL. The build makes this list. */
extern const struct guest_command *const guest_commands[];

/* Prints one object from pairs of keys and values. A pair whose value is NULL is left out. */
void report(const char *const pairs[], size_t count);
#define REPORT(...)                                  \
	report((const char *const[]){ __VA_ARGS__ }, \
	       ARRAY_LEN(((const char *const[]){ __VA_ARGS__ })))

/* A file's contents with any NUL made a newline; NULL with errno set if it cannot be read. */
char *slurp(struct arena *arena, const char *path);

/* HMAC-SHA-256 as hex. */
char *keyed_digest(struct arena *arena, const char *key, const char *text);
