/*
 * What the paths in a guest's report are on the host. For each that is the host's, or may be, the
 * baseline gets a line with the same "probe", "source" and "file", the "result" host or unknown,
 * and the "host" path. If that is gone again, "value" is the nearest directory above it that is
 * not.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/privilege.h"
#include "images/guest/protocol.h"
#include "orchestrator/bait/bait.h"
#include "orchestrator/launch/readings.h"

/* A line about a path, decoded. */
struct sighting {
	const struct reading *reading;
	const char *path;
	uint64_t mount_id, device, inode, ctime;
	struct room room;
	struct mount mount;	     /* as the guest tells it; its point is NULL if it does not */
	const struct sought *sought; /* or NULL */
};

static struct sighting decode(const struct bait *bait, const struct reading *reading)
{
	struct arena *arena = &bait->box->arena;
	struct sighting seen = { reading, text_decode(arena, reading->source) };
	struct strs file = text_split(arena, reading->file, " ");
	struct strs mount = text_split(arena, reading->mount, " ");
	uint64_t *const numbers[] = { &seen.mount_id, &seen.device,	 &seen.inode,
				      &seen.ctime,    &seen.room.blocks, &seen.room.inodes,
				      &seen.room.used };
	uint64_t number;

	for (size_t i = 0; i < file.len && i < ARRAY_LEN(numbers); i++)
		*numbers[i] = strtoull(file.at[i], NULL, 10);
	if (mount.len == 4)
		seen.mount = (struct mount){ .device = strtoull(mount.at[0], NULL, 10),
					     .type = text_decode(arena, mount.at[1]),
					     .root = text_decode(arena, mount.at[2]),
					     .point = text_decode(arena, mount.at[3]) };
	if (reading->value && text_to_count(reading->value, &number) && number < bait->sought.len)
		seen.sought = &bait->sought.at[number];
	return seen;
}

static bool is_same_file(const struct bait *bait, const struct sighting *seen,
			 const struct stat *st)
{
	return bait->box->driver->kernel == KERNEL_HOST && seen->device == st->st_dev &&
	       seen->inode == st->st_ino;
}

/* The host's own reading of the guest's mounts is the better one, unless the guest has undone some.
 */
static const struct mount *mount_of(const struct bait *bait, const struct sighting *seen)
{
	const struct mount *mount = mounts_find(&bait->tables.guest, seen->mount_id, seen->path);

	return seen->mount.point && (!mount || seen->reading->is_undone) ? &seen->mount : mount;
}

static struct ownership ownership_in_this_kernel(const struct bait *bait,
						 const struct sighting *seen)
{
	struct ownership whose =
		ownership_of(&bait->box->arena, &bait->tables, mount_of(bait, seen), seen->path);
	struct stat st;

	if (whose.owner == OWNER_UNKNOWN && text_equal(seen->reading->call, MOUNT_OVERLAY))
		whose.owner = owner_of_room(&bait->tables, mount_of(bait, seen), &seen->room);
	/* In a chroot, the host's table does not have its own root. */
	if (whose.owner != OWNER_HOST && !whose.path && lstat(seen->path, &st) == 0 &&
	    is_same_file(bait, seen, &st))
		return (struct ownership){ OWNER_HOST, seen->path };
	return whose;
}

/* Another kernel has the host's files only from a file server. */
static struct ownership ownership_seen(const struct bait *bait, const struct sighting *seen)
{
	const struct sandbox *box = bait->box;

	if (box->driver->kernel == KERNEL_HOST)
		return ownership_in_this_kernel(bait, seen);
	if (!text_equal(seen->reading->call, MOUNT_SHARED) ||
	    (box->target->image && !box->driver->needs_survey &&
	     text_equal(seen->mount.point, "/")))
		return (struct ownership){ OWNER_SANDBOX };
	return ownership_of(&bait->box->arena, &bait->tables,
			    mounts_find(&bait->tables.guest, 0, seen->path), seen->path);
}

static void note(struct bait *bait, const struct reading *reading, struct ownership whose)
{
	struct arena *arena = &bait->box->arena;
	const char *lasting = whose.path;
	struct stat st;

	if (whose.owner == OWNER_SANDBOX)
		return;
	while (lasting && lasting[0] == '/' && lstat(lasting, &st) < 0 && errno == ENOENT)
		lasting = path_dir(arena, lasting);
	NOTE(bait, "probe", reading->probe, "source", reading->source, "file", reading->file,
	     "result", whose.owner == OWNER_HOST ? "host" : "unknown", "call", whose.type, "host",
	     whose.path ? text_encode(arena, whose.path) : NULL, "value",
	     lasting == whose.path ? NULL : text_encode(arena, lasting));
}

/* Files that were made together may have the same times, but not the same name too. */
static enum owner owner_of_sought(const struct bait *bait, const struct sighting *seen)
{
	const struct sought *sought = seen->sought;
	struct ownership whose = ownership_seen(bait, seen);

	if (is_same_file(bait, seen, &sought->file))
		return OWNER_HOST;
	if (text_equal(seen->reading->call, MOUNT_PLAIN) || seen->ctime != CTIME_OF(&sought->file))
		return OWNER_SANDBOX;
	if (text_equal(path_base(seen->path), path_base(sought->path)) ||
	    text_equal(whose.path, sought->path))
		return OWNER_HOST;
	return whose.owner == OWNER_UNKNOWN ? OWNER_UNKNOWN : OWNER_SANDBOX;
}

static bool is_listener(const struct bait *bait, const struct sighting *seen,
			struct ownership whose, const struct listener *listener)
{
	return listener->path && (is_same_file(bait, seen, &listener->file) ||
				  (bait->box->driver->kernel != KERNEL_HOST &&
				   text_equal(whose.path, listener->path)));
}

/* The file of a socket outlasts its listener, and is then harmless. */
static struct ownership ownership_of_socket(const struct bait *bait, const struct sighting *seen,
					    bool *found)
{
	struct ownership whose = ownership_seen(bait, seen);
	const char *name = path_base(whose.path ? whose.path : seen->path);
	bool is_doubtful = whose.owner == OWNER_UNKNOWN ||
			   (!bait->was_in_time && !(whose.path && file_exists(whose.path)));

	if (whose.owner == OWNER_SANDBOX)
		return whose;
	VEC_EACH(listener, &bait->listeners) {
		if (is_listener(bait, seen, whose, listener)) {
			found[listener - bait->listeners.at] = true;
			return (struct ownership){ bait_is_named(listener->path) ? OWNER_SANDBOX
										 : OWNER_HOST,
						   whose.path ? whose.path : listener->path };
		}
		/* A listener whose file was not found may have moved it here. */
		is_doubtful |= !listener->path && listener->name[0] != '@' &&
			       text_after(path_base(listener->name), name);
	}
	whose.owner = is_doubtful ? OWNER_UNKNOWN : OWNER_SANDBOX;
	return whose;
}

/* The top of a guest's cgroup namespace is its own cgroup, unless that is the host's top too. */
static struct ownership ownership_of_control(const struct bait *bait, const struct sighting *seen)
{
	const struct mount *mount = mounts_find(&bait->tables.guest, seen->mount_id, seen->path);
	struct ownership whose = ownership_seen(bait, seen);

	if (whose.owner != OWNER_HOST ||
	    (mount && text_equal(seen->mount.root, "/") && !text_equal(mount->root, "/")))
		return (struct ownership){ OWNER_SANDBOX };
	return whose;
}

static bool was_sought(const struct bait *bait, const struct listener *listener)
{
	VEC_EACH(sought, &bait->sought) {
		if (file_is_same(&sought->file, &listener->file))
			return true;
	}
	return false;
}

/* Those that the guest has neither reported nor been told of, and may have missed. */
static void note_other_listeners(struct bait *bait, const struct readings *readings,
				 const bool *found)
{
	struct arena *arena = &bait->box->arena;

	VEC_EACH(listener, &bait->listeners) {
		const struct mount *mount;

		if (found[listener - bait->listeners.at] || bait_is_named(listener->name))
			continue;
		if (listener->name[0] == '@')
			NOTE(bait, "probe", "abstract", "source",
			     text_encode(arena, listener->name));
		if (!listener->path || was_sought(bait, listener) ||
		    !(mount = ownership_mount(arena, &bait->tables, listener->path)))
			continue;
		if (readings_find(readings, "skimmed", text_encode(arena, mount->point)))
			note(bait, &(struct reading){ "missed" },
			     (struct ownership){ OWNER_UNKNOWN, listener->path });
	}
}

void bait_identify_paths(struct bait *bait, const struct readings *readings)
{
	AUTO(privilege_lower) bool root = privilege_raise();
	bool *found = arena_alloc(&bait->box->arena, bait->listeners.len + 1);

	VEC_EACH(reading, readings) {
		struct sighting seen = decode(bait, reading);

		if (!reading->file || seen.path[0] != '/')
			continue;
		if (text_equal(reading->probe, "socket"))
			note(bait, reading, ownership_of_socket(bait, &seen, found));
		else if (text_index(WORDS("writable", "unsearched"), reading->probe) >= 0)
			note(bait, reading, ownership_seen(bait, &seen));
		else if (text_equal(reading->probe, "control"))
			note(bait, reading, ownership_of_control(bait, &seen));
		else if (seen.sought && !text_equal(reading->probe, "bait"))
			note(bait, reading,
			     (struct ownership){ owner_of_sought(bait, &seen), seen.sought->path });
	}
	note_other_listeners(bait, readings, found);
}
