/*
 * Counts the paths that layers will make in a tree, with the directories that are only implied, in
 * a tenth of the memory that the tree would take. It follows no link; in return it counts the
 * directories on the way to each link's target, which an entry below the link would make.
 */
#pragma once

#include "base/limit.h"
#include "images/tree/layer.h"

/* Starts zeroed but for its limit; free it with AUTO(entry_count_free). */
struct entry_count {
	const struct limit *most_paths;
	uint64_t paths, last_id;
	struct entry_count_slot *slots;
	size_t used, cap;
};

/* Counts the next entry, and fails if that passes the limit. */
int entry_count_add(struct entry_count *entry_count, const struct member *member, struct err *err);
void entry_count_free(struct entry_count *entry_count);
