/* The files behind a lock, brought into the store and verified. */
#pragma once

#include "pins/lock/lock.h"

/* One artifact of the set. */
struct supply {
	const struct pinned *pinned;
	struct artifacts files;
	/*
	 * ERR_NONE if all its files are in the store. Otherwise ERR_INTEGRITY for wrong bytes,
	 * ERR_ABSENT if it is not to be had for good, and ERR_HOST for trouble that may pass.
	 */
	struct err failure;
};

/* Starts zeroed; free it with AUTO(stock_free). The lock must outlive it. */
struct stock {
	struct arena arena;
	VEC(struct supply) supplies;
	size_t files, fetched;
	uint64_t fetched_bytes;
};

/*
 * Verifies what the store has of the named artifacts (NULL for all), fetches the rest, and records
 * what is new. One that cannot be had is no error here: its supply carries the failure.
 */
int stock_fetch(struct stock *stock, const struct lock *lock, const struct lab *lab,
		const struct strs *names, struct err *err);
void stock_free(struct stock *stock);

/* The kind of failure, as in a supply, of a pin that is unresolved. */
enum err_kind stock_cause(const struct pinned *pinned);

/* Appends the files of an artifact that was asked for, or fails as its fetch did. */
int stock_take(struct arena *arena, const struct stock *stock, const char *name,
	       struct artifacts *files, struct err *err);
