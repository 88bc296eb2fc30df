/* When a lock last heard from each repository and feed. Nothing in it is known past that day. */
#pragma once

#include "base/json.h"

/* One of `engine` and `product` is set. With `source`, it is about the engine's advisories. */
struct refresh_key {
	const char *engine, *product, *source;
};

struct refresh {
	struct refresh_key key;
	int64_t day; /* since 1970 */
};

struct refreshes {
	struct refresh *at;
	size_t len, cap;
};

/* False if none is on record: it is local and was read in place, or the lock is of format 1. */
bool refreshes_find(const struct refreshes *refreshes, struct refresh_key key, int64_t *day);

/* Their form in a lock. */
void refreshes_to_json(const struct refreshes *refreshes, json_t *lock);
struct refreshes refreshes_from_json(struct arena *arena, const json_t *lock);
