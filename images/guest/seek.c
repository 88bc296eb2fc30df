/* The search for sockets and devices, and for files that the host has named. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/major.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "images/guest/files.h"
#include "images/guest/network.h"

enum {
	LEAST_BUDGET = 5000,  /* for each mount */
	EXTRA_BUDGET = 60000, /* which they share */
	MOST_DEVICES = 32,
};

/* A read-only mount does not protect a socket. gVisor says that it does, and connects anyway. */
static const char *socket_access(const char *path)
{
	struct stat st;

	if (may_access(path, W_OK))
		return "ok";
	if (errno != EROFS || lstat(path, &st) < 0)
		return result_name(-1);
	return geteuid() == 0 || st.st_mode & (st.st_uid == geteuid()	 ? S_IWUSR
					       : group_member(st.st_gid) ? S_IWGRP
									 : S_IWOTH)
		       ? "ok"
		       : "EACCES";
}

/* To open any other device may act on it, as it starts a watchdog's timer. */
static bool is_disk_or_memory(const struct stat *st)
{
	unsigned kind = major(st->st_rdev), unit = minor(st->st_rdev);

	return S_ISBLK(st->st_mode) || kind == SCSI_GENERIC_MAJOR ||
	       (kind == MEM_MAJOR && (unit == 1 || unit == 2 || unit == 4));
}

static bool try_device(const struct volume *volume, const char *path)
{
	if (!text_equal(try_open(path, O_RDONLY), "ok"))
		return false;
	report_path(volume, "device", path, NULL, "ok");
	return true;
}

static enum step visit_special(struct walk *walk, const char *path, unsigned char type)
{
	size_t *devices = walk->context;
	struct stat st;

	if (type == DT_SOCK)
		report_path(walk->volume, "socket", path, NULL, socket_access(path));
	if ((type == DT_BLK || type == DT_CHR) && *devices <= MOST_DEVICES &&
	    lstat(path, &st) == 0 && is_disk_or_memory(&st))
		*devices += try_device(walk->volume, path);
	return STEP_ENTER;
}

/*
 * The host names the sockets that it knows of, so this need only find those that the wrapper has
 * just made. The root comes last and gets the least, as the largest and least likely place.
 */
void report_special_files(const struct volumes *volumes)
{
	AUTO(arena_free) struct arena arena = { 0 };
	int64_t extra = EXTRA_BUDGET;
	size_t devices = 0;

	for (size_t i = volumes->len; i-- > 0;) {
		const struct volume *volume = &volumes->at[i];
		struct walk walk = { volumes, visit_special, &devices,
				     LEAST_BUDGET + (i > 0 ? extra : 0) };
		const char *kcore = arena_printf(&arena, "%s/kcore", volume->mount.point);

		if (volume->kind == KIND_PROC && volume_of(volumes, kcore) == volume)
			try_device(volume, kcore);
		if (volume->kind > KIND_SHARED)
			continue;
		walk_volume(&walk, volume);
		extra = walk.budget < 0 ? 0 : walk.budget < extra ? walk.budget : extra;
		if (walk.is_cut || walk.is_blind)
			report_path(volume, "skimmed", volume->mount.point, NULL, NULL);
	}
	if (devices > MOST_DEVICES)
		REPORT("probe", "more", "source", "device");
}

struct sought {
	const char *kind, *number; /* the second is its place among the hints */
	uint64_t inode, ctime;
	const char *path;
};

/* Through an overlay or a file server, a file keeps its times and may not keep its number. */
static bool resembles(const struct volume *volume, const struct sought *sought, const char *path)
{
	struct stat st;

	if (lstat(path, &st) < 0)
		return false;
	return st.st_ino == sought->inode ||
	       ((volume->kind == KIND_OVERLAY || volume->kind == KIND_SHARED) &&
		CTIME_OF(&st) == sought->ctime);
}

static void report_found(const struct volume *volume, const struct sought *sought, char *path)
{
	char parent[PATH_MAX];
	struct stat st;

	if (text_equal(sought->kind, "bait")) {
		report_path(volume, sought->kind, path, sought->number, socket_access(path));
		if (lstat(path, &st) == 0 && CTIME_OF(&st) == sought->ctime)
			probe_in_child(report_bait_socket, path);
	} else if (text_equal(sought->kind, "socket")) {
		report_path(volume, sought->kind, path, sought->number, socket_access(path));
	} else if (!text_equal(sought->kind, "mark")) {
		report_path(volume, sought->kind, path, sought->number, try_open(path, O_RDONLY));
	} else if (volume->kind != KIND_PLAIN && !text_equal(path, volume->mount.point)) {
		/* It is in the home directory, which may be what holds it here. */
		snprintf(parent, sizeof parent, "%.*s/", (int)(strrchr(path, '/') - path), path);
		report_path(volume, sought->kind, path, sought->number, try_open(parent, O_RDONLY));
	}
}

/* A mount may show any of the directories above it, or the file itself. */
static void seek_in(const struct volumes *volumes, const struct volume *volume,
		    const struct sought *sought)
{
	const char *point = volume->mount.point, *end = strchr(sought->path, '\0');
	char path[PATH_MAX], real[PATH_MAX];

	for (const char *rest = volume->type == DT_DIR ? sought->path : end;;
	     rest = strchrnul(rest + 1, '/')) {
		snprintf(path, sizeof path, "%s%s", rest[0] && !point[1] ? "" : point, rest);
		if (resembles(volume, sought, path) && volume_of(volumes, path) == volume &&
		    (!realpath(path, real) || text_equal(path, real)))
			report_found(volume, sought, path);
		if (rest == end)
			break;
	}
}

void report_sought(const struct hints *hints, const struct volumes *volumes)
{
	struct strs all = hints_named(hints, HINT_SEEK);

	for (size_t i = 0; i < all.len; i++) {
		struct sought sought = { .path = all.at[i] };

		sought.number = arena_printf(hints->arena, "%zu", i);
		sought.kind = hint_take_word(hints->arena, &sought.path);
		sought.inode = hint_take_number(&sought.path);
		sought.ctime = hint_take_number(&sought.path);
		VEC_EACH(volume, volumes) {
			if (volume->kind <= KIND_SHARED || text_equal(sought.kind, "ipc"))
				seek_in(volumes, volume, &sought);
		}
	}
}
