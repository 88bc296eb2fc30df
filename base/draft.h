/*
 * A file in the making. It appears under its name whole or not at all, and with the mode, owner
 * and ACL of the file that it replaces.
 */
#pragma once

#include "base/file.h"
#include "base/interrupt.h"

/* Starts zeroed; end it with AUTO(draft_discard). */
struct draft {
	struct arena arena;
	const char *path;      /* where it will go */
	const char *temporary; /* beside that; NULL for a stream, and once it is published */
	int fd;		       /* for the caller to write, and to read back */
	struct exit_hook hook;
};

/*
 * Begins a file that the user named. A symbolic link is followed, and stays. A pipe, a character
 * device or a name such as /dev/stdout is a stream: it gets the bytes when they are published.
 */
int draft_open(struct draft *draft, const char *path, struct err *err);
int draft_publish(struct draft *draft, struct err *err);
void draft_discard(struct draft *draft);

/* All three steps at once. */
int draft_save(const char *path, const void *bytes, size_t size, struct err *err);

/*
 * Gives `fd`, which is to become `path`, the mode, owner and ACL of the file there. If there is
 * none, under sudo, it gives it to the invoking user if the directory is theirs.
 */
void draft_inherit(int fd, const char *path);
/* Whether writing to `path` is writing to this process's stdout. */
bool draft_is_stdout(const char *path);
