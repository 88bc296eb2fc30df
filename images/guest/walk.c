#include "images/guest/walk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
	DIRECTORY_COST = 20,
	/* linux/magic.h lacks these. */
	MQUEUE_MAGIC = 0x19800202,
	CONFIGFS_MAGIC = 0x62656570,
	FUSECTL_MAGIC = 0x65735543,
	RPC_PIPEFS_MAGIC = 0x67596969,
};

static const struct {
	uint32_t magic;
	enum mount_kind kind;
} kinds[] = {
	{ OVERLAYFS_SUPER_MAGIC, KIND_OVERLAY },
	{ V9FS_MAGIC, KIND_SHARED },
	{ FUSE_SUPER_MAGIC, KIND_SHARED },
	{ NFS_SUPER_MAGIC, KIND_SHARED },
	{ CIFS_SUPER_MAGIC, KIND_SHARED },
	{ SMB2_SUPER_MAGIC, KIND_SHARED },
	{ PROC_SUPER_MAGIC, KIND_PROC },
	{ SYSFS_MAGIC, KIND_SYSFS },
	{ AUTOFS_SUPER_MAGIC, KIND_OTHER },
	{ BINFMTFS_MAGIC, KIND_CONTROL },
	{ BPF_FS_MAGIC, KIND_OTHER },
	{ CGROUP_SUPER_MAGIC, KIND_CONTROL },
	{ CGROUP2_SUPER_MAGIC, KIND_CONTROL },
	{ CONFIGFS_MAGIC, KIND_DELICATE },
	{ DEBUGFS_MAGIC, KIND_DELICATE },
	{ DEVPTS_SUPER_MAGIC, KIND_OTHER },
	{ EFIVARFS_MAGIC, KIND_DELICATE },
	{ FUSECTL_MAGIC, KIND_OTHER },
	{ MQUEUE_MAGIC, KIND_OTHER },
	{ NSFS_MAGIC, KIND_OTHER },
	{ PSTOREFS_MAGIC, KIND_OTHER },
	{ RPC_PIPEFS_MAGIC, KIND_OTHER },
	{ SECURITYFS_MAGIC, KIND_DELICATE },
	{ SELINUX_MAGIC, KIND_DELICATE },
	{ TRACEFS_MAGIC, KIND_DELICATE },
};

/* 0 if the kernel does not say. */
static uint64_t mount_id(const char *path)
{
	struct statx st;

	if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT, STATX_MNT_ID, &st) < 0)
		return 0;
	return st.stx_mask & STATX_MNT_ID ? st.stx_mnt_id : 0;
}

/* False if another mount hides it, or it is out of reach. To look at autofs would mount more. */
static bool inspect(struct volume *volume)
{
	struct mount *mount = &volume->mount;
	struct statfs about = { 0 };
	struct stat top;
	uint64_t id;

	if (text_equal(mount->type, "autofs") || lstat(mount->point, &top) < 0)
		return false;
	if ((id = mount_id(mount->point)) != 0 && mount->type && id != mount->id)
		return false;
	statfs(mount->point, &about);
	volume->type = (unsigned char)IFTODT(top.st_mode);
	mount->is_read_only |= (about.f_flags & ST_RDONLY) != 0;
	ARRAY_EACH(known, kinds) {
		if (known->magic == (uint32_t)about.f_type)
			volume->kind = known->kind;
	}
	return true;
}

static int by_point(const void *a, const void *b)
{
	return strcmp(((const struct volume *)a)->mount.point,
		      ((const struct volume *)b)->mount.point);
}

/* Of two at one point, the later is on top. */
static void add_volume(struct arena *arena, struct volumes *volumes, struct mount mount)
{
	struct volume volume = { mount };

	if (!inspect(&volume))
		return;
	VEC_EACH(known, volumes) {
		if (by_point(known, &volume) == 0) {
			*known = volume;
			return;
		}
	}
	*VEC_PUSH(arena, volumes) = volume;
}

struct volumes volumes_list(const struct hints *hints)
{
	struct arena *arena = hints->arena;
	struct mounts own = mounts_parse(arena, slurp(arena, "/proc/self/mountinfo"));
	struct strs points = hints_named(hints, HINT_MOUNT);
	struct volumes volumes = { .is_whole = own.len > 0 || points.len > 0 };

	/* After a chroot, the table may not have the root. */
	add_volume(arena, &volumes, (struct mount){ .point = "/" });
	for (size_t i = 0; own.len == 0 && i < points.len; i++)
		add_volume(arena, &volumes, (struct mount){ .point = points.at[i] });
	VEC_EACH(mount, &own)
		add_volume(arena, &volumes, *mount);
	VEC_SORT(&volumes, by_point);
	return volumes;
}

const struct volume *volume_of(const struct volumes *volumes, const char *path)
{
	const struct volume *nearest = NULL;

	VEC_EACH(volume, volumes) {
		if (path_below(path, volume->mount.point))
			nearest = volume;
	}
	return nearest;
}

void report_path(const struct volume *volume, const char *probe, const char *path,
		 const char *value, const char *result)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const struct mount *mount = &volume->mount;
	struct statfs room = { 0 };
	struct stat st = { 0 };

	lstat(path, &st);
	if (volume->kind == KIND_OVERLAY)
		statfs(path, &room);
	REPORT("probe", probe, "source", text_encode(&arena, path), "value", value, "result",
	       result, "call",
	       volume->kind == KIND_SHARED    ? MOUNT_SHARED
	       : volume->kind == KIND_OVERLAY ? MOUNT_OVERLAY
					      : MOUNT_PLAIN,
	       "file",
	       arena_printf(&arena, "%" PRIu64 " %ju %ju %" PRIu64 " %ju %ju %ju", mount_id(path),
			    (uintmax_t)st.st_dev, (uintmax_t)st.st_ino, CTIME_OF(&st),
			    (uintmax_t)room.f_blocks, (uintmax_t)room.f_files,
			    (uintmax_t)(room.f_files - room.f_ffree)),
	       "by", volume->is_undone ? "undoing" : NULL, "mount",
	       mount->type ? arena_printf(&arena, "%ju %s %s %s", (uintmax_t)mount->device,
					  text_encode(&arena, mount->type),
					  text_encode(&arena, mount->root),
					  text_encode(&arena, mount->point))
			   : NULL);
}

/* If it is ours, not even its time of access changes. */
static DIR *open_quietly(struct walk *walk, const char *path)
{
	int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	int fd = open(path, flags | O_NOATIME);

	if (fd >= 0 || (errno == EPERM && (fd = open(path, flags)) >= 0))
		return fdopendir(fd);
	if (errno != ENOENT && access(path, X_OK) == 0) {
		walk->is_blind = true;
		walk->is_blinded |= access(path, R_OK) == 0;
	}
	return NULL;
}

static unsigned char type_of(const char *path, const struct dirent *entry)
{
	struct stat st;

	if (entry->d_type != DT_UNKNOWN || lstat(path, &st) < 0)
		return entry->d_type;
	return (unsigned char)IFTODT(st.st_mode);
}

static bool is_mount_point(const struct volumes *volumes, const char *path)
{
	return bsearch(&(struct volume){ { .point = path } }, volumes->at, volumes->len,
		       sizeof *volumes->at, by_point) != NULL;
}

static bool can_go_on(struct walk *walk, int64_t cost)
{
	walk->budget -= cost;
	if (walk->budget >= 0 && !(walk->deadline && time(NULL) > walk->deadline))
		return true;
	walk->is_cut = true;
	return false;
}

/* Adds the directories to enter to `queue`. Returns whether the walk goes on. */
static bool walk_directory(struct walk *walk, const char *parent, struct arena *arena,
			   struct strs *queue)
{
	DIR *dir = open_quietly(walk, parent);
	enum step step = STEP_SKIP;
	const struct dirent *entry;
	char path[PATH_MAX];

	while (dir && step != STEP_STOP && (entry = readdir(dir))) {
		int len = snprintf(path, sizeof path, "%s/%s", parent[1] ? parent : "",
				   entry->d_name);
		unsigned char type;

		walk->is_cut |= len >= PATH_MAX;
		if (len >= PATH_MAX || text_index(WORDS(".", ".."), entry->d_name) >= 0 ||
		    is_mount_point(walk->volumes, path))
			continue;
		type = type_of(path, entry);
		step = can_go_on(walk, 1) ? walk->visit(walk, path, type) : STEP_STOP;
		if (step == STEP_ENTER && type == DT_DIR)
			strs_add(arena, queue, arena_strdup(arena, path));
	}
	if (dir)
		closedir(dir);
	return step != STEP_STOP;
}

void walk_volume(struct walk *walk, const struct volume *volume)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs queue = { 0 };

	walk->volume = volume;
	walk->is_cut = walk->is_blind = walk->is_blinded = false;
	if (walk->visit(walk, volume->mount.point, volume->type) == STEP_ENTER &&
	    volume->type == DT_DIR)
		strs_add(&arena, &queue, volume->mount.point);
	for (size_t next = 0; next < queue.len && can_go_on(walk, DIRECTORY_COST); next++) {
		if (!walk_directory(walk, queue.at[next], &arena, &queue))
			break;
	}
}
