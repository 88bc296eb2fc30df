#include "images/census.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "images/tree.h"

/* A name in a directory. To give it a new id is to forget all that was below it. */
struct census_slot {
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

static struct census_slot *find(const struct census *census, uint64_t hash)
{
	size_t index = hash & (census->cap - 1);

	while (census->slots[index].id && census->slots[index].hash != hash)
		index = (index + 1) & (census->cap - 1);
	return &census->slots[index];
}

static void grow(struct census *census)
{
	struct census_slot *old = census->slots;
	size_t old_cap = census->cap;

	census->cap = old_cap ? 2 * old_cap : 1024;
	census->slots = mem_check(calloc(census->cap, sizeof *old));
	for (size_t i = 0; old && i < old_cap; i++) {
		if (old[i].id)
			*find(census, old[i].hash) = old[i];
	}
	free(old);
}

static struct census_slot *enter(struct census *census, uint64_t hash)
{
	struct census_slot *slot;

	if (census->used * 4 >= census->cap * 3)
		grow(census);
	slot = find(census, hash);
	if (!slot->id) {
		*slot = (struct census_slot){ hash, ++census->last_id };
		census->used++;
		census->paths++;
	}
	return slot;
}

/* Enters each name that a slash follows. Returns the slot of the last, if it ends the trail. */
static struct census_slot *descend(struct census *census, struct trail *trail, const char *path)
{
	struct census_slot *slot = NULL;

	for (size_t size; path[size = strcspn(path, "/")]; path += size + 1) {
		if (text_after(path, "../")) {
			trail->depth -= trail->depth > 0;
			slot = NULL;
		} else if (size > 0 && !text_after(path, "./")) {
			slot = enter(census, hash_of(trail->ids[trail->depth], path, size));
			trail->ids[++trail->depth] = slot->id;
		}
	}
	return slot;
}

/* What was at that name goes, with all below it. Returns whether there was anything. */
static bool forget(struct census *census, struct census_slot *slot)
{
	if (slot && slot->id)
		slot->id = ++census->last_id;
	return slot && slot->id;
}

int census_add(struct census *census, const struct member *member, struct err *err)
{
	const char *name, *removed, *target = member->inode.target;
	struct census_slot *parent;
	char path[PATH_MAX];
	struct trail trail;
	struct err later;
	uint64_t hash;

	if (tree_clean_path(member->path, path, &later) < 0 || !path[0])
		return 0;
	if (!census->slots)
		grow(census);
	trail.ids[trail.depth = 0] = 0;
	parent = descend(census, &trail, path);
	name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	removed = text_after(name, WHITEOUT);
	hash = hash_of(trail.ids[trail.depth], removed ? removed : name,
		       strlen(removed ? removed : name));
	if (removed)
		forget(census, strcmp(name, OPAQUE) == 0 ? parent : find(census, hash));
	else if (!S_ISDIR(member->inode.mode) && forget(census, find(census, hash)))
		census->paths++;
	else
		enter(census, hash);
	if (target && strlen(target) < PATH_MAX) {
		trail.depth = target[0] == '/' ? 0 : trail.depth;
		descend(census, &trail, target);
	}
	return limit_check(census->most_paths, census->paths, err);
}

void census_free(struct census *census)
{
	free(census->slots);
}
