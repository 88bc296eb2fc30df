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

/* The line that the host gave it, as an argument or else on stdin; NULL if there is none. */
char *probe_input(struct arena *arena);
/*
 * Lets the host look. Returns whether it answered; if it cannot, this waits `milliseconds`, or
 * under a wrapper as long as it was told.
 */
bool pause_for_host(int milliseconds);
/* Does something that a filter may kill it for. Returns the wait status; -1 if it cannot fork. */
int probe_in_child(void (*work)(void *context), void *context);
/* Zeroed memory that its children share. */
void *probe_share(size_t size);
/* "ok" if a call's result is not negative, and otherwise the name of errno. */
const char *result_name(long result);

/* A file's contents with any NUL made a newline; NULL with errno set if it cannot be read. */
char *slurp(struct arena *arena, const char *path);

/* HMAC-SHA-256 as hex. */
char *keyed_digest(struct arena *arena, const char *key, const char *text);
