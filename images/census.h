/*
 * Counts the paths that layers will make in a tree, with the directories that are only implied, in
 * a tenth of the memory that the tree would take. It follows no link; in return it counts the
 * directories on the way to each link's target, which an entry below the link would make.
 */
#pragma once

#include "base/limit.h"
#include "images/layer.h"

/* Starts zeroed but for its limit; free it with AUTO(census_free). */
struct census {
	const struct limit *most_paths;
	uint64_t paths, last_id;
	struct census_slot *slots;
	size_t used, cap;
};

/* Counts the next entry, and fails if that passes the limit. */
int census_add(struct census *census, const struct member *member, struct err *err);
void census_free(struct census *census);
