/* Whose a file is that a guest has: the host's, and then where, or the sandbox's own. */
#pragma once

#include "base/mounts.h"

enum owner {
	OWNER_UNKNOWN,
	OWNER_HOST,
	OWNER_SANDBOX,
};

struct ownership {
	enum owner owner;
	const char *path; /* on the host; NULL if that is not known */
	const char *type; /* of its file system; or NULL */
};

struct mount_tables {
	struct mounts host;
	struct mounts guest; /* as the host reads them; none if it cannot */
	struct strs own;     /* the directories that pinlab made for this launch */
};

/* `mount` is the one of the guest's that holds `path`, in this kernel; or NULL. */
struct ownership ownership_of(struct arena *arena, const struct mount_tables *tables,
			      const struct mount *mount, const char *path);
/* A mount through which the guest has this path of the host's; or NULL. */
const struct mount *ownership_mount(struct arena *arena, const struct mount_tables *tables,
				    const char *path);

/* The size of a file system. An overlay has that of the one in which it keeps its changes. */
struct room {
	uint64_t blocks, inodes, used;
};

/* Whose file system that is, for an overlay, which may be NULL, whose upper directory is not found.
 */
enum owner owner_of_room(const struct mount_tables *tables, const struct mount *overlay,
			 const struct room *room);
