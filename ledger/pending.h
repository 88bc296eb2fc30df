/*
 * A user's image in the making, for writers that want a path: it appears under its name whole, or
 * not at all, and no more open than what it replaces. A link to it is followed, and stays.
 */
#pragma once

#include <stdint.h>

#include "base/digest.h"
#include "ledger/lab.h"

/* Starts zeroed; end it with AUTO(pending_discard). */
struct pending {
	struct arena arena;
	const char *path;
	const char *temporary; /* for the caller to create */
	const char *draft;  /* beside `path`: that directory, or a private one around that file */
	const char *refuge; /* in the lab, for a draft that there is no time to remove */
	struct exit_hook hook;
	bool is_directory, replaces;
	uint64_t size; /* of a file, once it is flushed */
};

/* Refuses a path that holds something of another kind, or a full directory unless it `replaces`. */
int pending_open(struct pending *pending, const struct lab *lab, const char *path,
		 bool is_directory, bool replaces, struct err *err);
/* Brings it to disk, and hashes it; or, for a directory, the file `inner` in it. */
int pending_flush(struct pending *pending, const char *inner, struct digest *digest,
		  struct err *err);
int pending_publish(struct pending *pending, struct err *err);
void pending_discard(struct pending *pending);
