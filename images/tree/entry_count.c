#include "images/tree/entry_count.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "images/tree/tree.h"

/* A name in a directory. To give it a new id is to forget all that was below it. */
struct entry_count_slot {
	uint64_t hash; /* of the directory's id and the name */
	uint64_t id;   /* 0 while the slot is free */
};

/* The ids of the directories from the root down. */
struct trail {
	uint64_t ids[PATH_MAX];
	size_t depth;
};

/* FNV-1a. Should two names ever hash alike, the tree's own count still holds the limit. */
static uint64_t hash_of(uint64_t directory, const char *name, size_t size)
{
	uint64_t hash = (directory + 1) * 0x9e3779b97f4a7c15;

	while (size-- > 0)
		hash = (hash ^ (unsigned char)*name++) * 0x100000001b3;
	return hash ^ hash >> 32;
}

static struct entry_count_slot *find(const struct entry_count *entry_count, uint64_t hash)
{
	size_t index = hash & (entry_count->cap - 1);

	while (entry_count->slots[index].id && entry_count->slots[index].hash != hash)
		index = (index + 1) & (entry_count->cap - 1);
	return &entry_count->slots[index];
}

static void grow(struct entry_count *entry_count)
{
	struct entry_count_slot *old = entry_count->slots;
	size_t old_cap = entry_count->cap;

	entry_count->cap = old_cap ? 2 * old_cap : 1024;
	entry_count->slots = mem_check(calloc(entry_count->cap, sizeof *old));
	for (size_t i = 0; old && i < old_cap; i++) {
		if (old[i].id)
			*find(entry_count, old[i].hash) = old[i];
	}
	free(old);
}

static struct entry_count_slot *enter(struct entry_count *entry_count, uint64_t hash)
{
	struct entry_count_slot *slot;

	if (entry_count->used * 4 >= entry_count->cap * 3)
		grow(entry_count);
	slot = find(entry_count, hash);
	if (!slot->id) {
		*slot = (struct entry_count_slot){ hash, ++entry_count->last_id };
		entry_count->used++;
		entry_count->paths++;
	}
	return slot;
}

/* Enters each name that a slash follows. Returns the slot of the last, if it ends the trail. */
static struct entry_count_slot *descend(struct entry_count *entry_count, struct trail *trail,
					const char *path)
{
	struct entry_count_slot *slot = NULL;

	for (size_t size; path[size = strcspn(path, "/")]; path += size + 1) {
		if (text_after(path, "../")) {
			trail->depth -= trail->depth > 0;
			slot = NULL;
		} else if (size > 0 && !text_after(path, "./")) {
			slot = enter(entry_count, hash_of(trail->ids[trail->depth], path, size));
			trail->ids[++trail->depth] = slot->id;
		}
	}
	return slot;
}

/* What was at that name goes, with all below it. Returns whether there was anything. */
static bool forget(struct entry_count *entry_count, struct entry_count_slot *slot)
{
	if (slot && slot->id)
		slot->id = ++entry_count->last_id;
	return slot && slot->id;
}

int entry_count_add(struct entry_count *entry_count, const struct member *member, struct err *err)
{
	const char *name, *removed, *target = member->inode.target;
	struct entry_count_slot *parent;
	char path[PATH_MAX];
	struct trail trail;
	struct err later;
	uint64_t hash;

	if (tree_clean_path(member->path, path, &later) < 0 || !path[0])
		return 0;
	if (!entry_count->slots)
		grow(entry_count);
	trail.ids[trail.depth = 0] = 0;
	parent = descend(entry_count, &trail, path);
	name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	removed = text_after(name, WHITEOUT);
	hash = hash_of(trail.ids[trail.depth], removed ? removed : name,
		       strlen(removed ? removed : name));
	if (removed)
		forget(entry_count, strcmp(name, OPAQUE) == 0 ? parent : find(entry_count, hash));
	else if (!S_ISDIR(member->inode.mode) && forget(entry_count, find(entry_count, hash)))
		entry_count->paths++;
	else
		enter(entry_count, hash);
	if (target && strlen(target) < PATH_MAX) {
		trail.depth = target[0] == '/' ? 0 : trail.depth;
		descend(entry_count, &trail, target);
	}
	return limit_check(entry_count->most_paths, entry_count->paths, err);
}

void entry_count_free(struct entry_count *entry_count)
{
	free(entry_count->slots);
}
