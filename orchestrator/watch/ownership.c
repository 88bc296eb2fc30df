#include "orchestrator/watch/ownership.h"

#include <string.h>
#include <sys/vfs.h>

#include "base/file.h"

/*
 * Container engines keep a container's root, its /etc/hosts and the like in a directory that has
 * its id for a name, in one of these.
 */
static const char *const container_stores[] = {
	"containers",
	"btrfs-containers",
	"overlay-containers",
	"vfs-containers",
	"zfs-containers",
	"dir",
	"overlay",
	"overlay2",
	"overlayfs",
	"sandboxes",
	"subvolumes",
	"volumes",
	NULL,
};

enum {
	FEW_INODES = 32 /* more than a tmpfs has that was just made for an overlay */
};

static const char *const overlays[] = { "overlay", "fuse.fuse-overlayfs", NULL };

static bool is_the_sandboxs(struct arena *arena, const struct mount_tables *tables,
			    const char *path)
{
	struct strs parts = text_split(arena, path, "/");

	for (size_t i = 1; i < parts.len; i++) {
		if ((text_is_hex(parts.at[i], 64, 64) &&
		     text_index(container_stores, parts.at[i - 1]) >= 0) ||
		    (text_after(parts.at[i - 1], "io.containerd.snapshotter.") &&
		     text_equal(parts.at[i], "snapshots") && parts.at[i + 1]))
			return true;
	}
	VEC_EACH(dir, &tables->own) {
		if (path_below(path, *dir))
			return true;
	}
	return false;
}

static bool shows(struct arena *arena, const struct mounts *host, const struct mount *own,
		  const char *inner)
{
	const char *path = path_rebase(arena, inner, own->root, own->point);

	return path && mounts_find(host, 0, path) == own;
}

/* The host's widest mount that shows `inner` of that file system; or else any of it; or NULL. */
static const struct mount *hosts_mount(struct arena *arena, const struct mounts *host, dev_t device,
				       const char *inner)
{
	const struct mount *best = NULL, *any = NULL;

	VEC_EACH(own, host) {
		if (own->device != device)
			continue;
		any = any && path_below(inner, any->root) ? any : own;
		if (shows(arena, host, own, inner) &&
		    (!best || strlen(own->root) < strlen(best->root)))
			best = own;
	}
	return best ? best : any;
}

/*
 * An overlay is private unless its changes are kept in a directory of the host's. bubblewrap names
 * that from inside: below /oldroot, or by a descriptor. fuse-overlayfs does not name it at all.
 */
static struct ownership ownership_of_overlay(struct arena *arena, const struct mount_tables *tables,
					     const struct mount *mount, const char *path)
{
	const char *upper = mount->upper && path_below(mount->upper, "/oldroot")
				    ? path_below(mount->upper, "/oldroot")
				    : mount->upper;

	if (upper ? is_the_sandboxs(arena, tables, upper)
		  : text_equal(mount->point, "/") && !text_equal(mount->type, "overlay"))
		return (struct ownership){ OWNER_SANDBOX };
	if (!upper || path_below(upper, "/proc") || !file_is_dir(upper))
		return (struct ownership){ OWNER_UNKNOWN };
	return (struct ownership){ OWNER_HOST, path_rebase(arena, path, mount->point, upper) };
}

static struct ownership ownership_unmounted(struct arena *arena, const struct mount_tables *tables,
					    const struct mount *mount, const char *path)
{
	/* A part of a tmpfs that was mounted out of our sight came from somewhere. */
	bool is_borrowed = tables->guest.len == 0 && !text_equal(mount->root, "/") &&
			   !text_equal(mount->point, "/");

	if (text_index(overlays, mount->type) >= 0)
		return ownership_of_overlay(arena, tables, mount, path);
	if (text_index(WORDS("tmpfs", "ramfs", "hugetlbfs"), mount->type) >= 0 && !is_borrowed)
		return (struct ownership){ OWNER_SANDBOX };
	return (struct ownership){ OWNER_UNKNOWN, .type = mount->type };
}

struct ownership ownership_of(struct arena *arena, const struct mount_tables *tables,
			      const struct mount *mount, const char *path)
{
	const char *inner = mount ? path_rebase(arena, path, mount->point, mount->root) : NULL;
	const struct mount *own =
		inner ? hosts_mount(arena, &tables->host, mount->device, inner) : NULL;
	struct ownership whose;

	if (!inner)
		return (struct ownership){ OWNER_UNKNOWN };
	if (!own)
		return ownership_unmounted(arena, tables, mount, path);
	whose = (struct ownership){ OWNER_HOST, path_rebase(arena, inner, own->root, own->point),
				    own->type };
	/* A daemon mounts a container's root where the host sees it too. */
	if ((text_index(overlays, mount->type) >= 0 && text_equal(mount->point, "/") &&
	     text_equal(mount->root, "/") && !text_equal(own->point, "/")) ||
	    (whose.path && is_the_sandboxs(arena, tables, whose.path)))
		whose.owner = OWNER_SANDBOX;
	return whose;
}

const struct mount *ownership_mount(struct arena *arena, const struct mount_tables *tables,
				    const char *path)
{
	VEC_EACH(mount, &tables->guest) {
		struct ownership top = ownership_of(arena, tables, mount, mount->point);
		const char *inside = top.owner == OWNER_HOST && top.path
					     ? path_rebase(arena, path, top.path, mount->point)
					     : NULL;

		if (inside && mounts_find(&tables->guest, 0, inside) == mount)
			return mount;
	}
	return NULL;
}

/* Every tmpfs has the same size unless it is given another, so its use must agree too. */
static enum owner owner_of_tmpfs(const struct statfs *own, const struct room *room)
{
	uint64_t used = own->f_files - own->f_ffree;

	if (own->f_files != room->inodes)
		return OWNER_SANDBOX;
	if (used == room->used)
		return OWNER_HOST;
	return used > FEW_INODES && room->used > FEW_INODES ? OWNER_UNKNOWN : OWNER_SANDBOX;
}

enum owner owner_of_room(const struct mount_tables *tables, const struct mount *overlay,
			 const struct room *room)
{
	const char *const *disks = WORDS("bcachefs", "btrfs", "ext4", "f2fs", "xfs", "zfs");
	/* One that has a name, which the host does not know, is in no tmpfs of the host's. */
	bool is_unnamed = !overlay || !overlay->upper || path_below(overlay->upper, "/proc");
	enum owner owner = OWNER_SANDBOX;

	VEC_EACH(mount, &tables->host) {
		bool is_tmpfs = is_unnamed && text_equal(mount->type, "tmpfs");
		struct statfs own;

		if ((!is_tmpfs && text_index(disks, mount->type) < 0) ||
		    statfs(mount->point, &own) < 0 || own.f_blocks != room->blocks)
			continue;
		if (!is_tmpfs || owner_of_tmpfs(&own, room) == OWNER_HOST)
			return OWNER_HOST;
		if (owner_of_tmpfs(&own, room) == OWNER_UNKNOWN)
			owner = OWNER_UNKNOWN;
	}
	return owner;
}
