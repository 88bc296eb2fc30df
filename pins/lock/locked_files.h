/* The files behind a lock, brought into the store and verified. */
#pragma once

#include "pins/lock/lock.h"

/* One input of the set. */
struct locked_input {
	const struct pinned *pinned;
	struct artifacts files;
	/*
	 * ERR_NONE if all its files are in the store. Otherwise ERR_INTEGRITY for wrong bytes,
	 * ERR_ABSENT if it is not to be had for good, and ERR_HOST for trouble that may pass.
	 */
	struct err failure;
};

/* Starts zeroed; free it with AUTO(locked_files_free). The lock must outlive it. */
struct locked_files {
	struct arena arena;
	VEC(struct locked_input) inputs;
	size_t files, fetched;
	uint64_t fetched_bytes;
};

/*
 * Verifies what the store has of the named inputs (NULL for all), fetches the rest, and records
 * what is new. One that cannot be had is no error here: its input carries the failure.
 */
int locked_files_fetch(struct locked_files *locked, const struct lock *lock, const struct lab *lab,
		       const struct strs *names, struct err *err);
void locked_files_free(struct locked_files *locked);

/* The kind of failure, as in an input, of a pin that is unresolved. */
enum err_kind pinned_failure_kind(const struct pinned *pinned);

/* Appends the files of an input that was asked for, or fails as its fetch did. */
int locked_files_get(struct arena *arena, const struct locked_files *locked, const char *name,
		     struct artifacts *files, struct err *err);
