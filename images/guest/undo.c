/*
 * A guest with CAP_SYS_ADMIN in its own user namespace can undo what its sandbox did by mounting.
 * This does so in a copy of its mounts, which ends with the child that makes it, and looks again.
 */
#include <limits.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "images/guest/files.h"

enum {
	MOST_ROUNDS = 8
};

/* The kernel refuses a remount that would also clear one of these. */
static unsigned long kept_flags(const struct statfs *about)
{
	static const unsigned long pairs[][2] = {
		{ ST_NOSUID, MS_NOSUID },	  { ST_NODEV, MS_NODEV },
		{ ST_NOEXEC, MS_NOEXEC },	  { ST_NOATIME, MS_NOATIME },
		{ ST_NODIRATIME, MS_NODIRATIME }, { ST_RELATIME, MS_RELATIME },
	};
	unsigned long flags = 0;

	ARRAY_EACH(pair, pairs)
		flags |= (unsigned long)about->f_flags & (*pair)[0] ? (*pair)[1] : 0;
	return flags;
}

/* Any mount may have been put there to hide something. One that has others in it stays for now. */
static bool unmask(const struct volume *volume)
{
	return volume->kind <= KIND_SHARED && !text_equal(volume->mount.point, "/") &&
	       umount2(volume->mount.point, UMOUNT_NOFOLLOW) == 0;
}

static bool unlock(const struct volume *volume)
{
	struct statfs about;

	return volume->mount.is_read_only && statfs(volume->mount.point, &about) == 0 &&
	       mount(NULL, volume->mount.point, NULL, MS_REMOUNT | MS_BIND | kept_flags(&about),
		     NULL) == 0;
}

static bool undo_each(const struct hints *hints, bool (*undo)(const struct volume *volume))
{
	struct volumes volumes = volumes_list(hints);
	bool any = false;

	VEC_EACH(volume, &volumes)
		any |= undo(volume);
	return any;
}

static void look_again(const struct hints *hints)
{
	struct volumes volumes = volumes_list(hints);

	VEC_EACH(volume, &volumes)
		volume->is_undone = true;
	report_sought(hints, &volumes);
	report_settings(&volumes);
	report_writable(hints, &volumes);
}

void report_undone(void *hints)
{
	char own[PATH_MAX] = "";

	/* In the host's own user namespace, the capability is a finding by itself. */
	if (readlink("/proc/self/ns/user", own, sizeof own - 1) > 0 &&
	    text_equal(own, hint_named(hints, HINT_USER_NAMESPACE)))
		return;
	if (unshare(CLONE_NEWNS) < 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		return;
	for (int round = 0; round < MOST_ROUNDS; round++) {
		if (undo_each(hints, unlock) || round > 0)
			look_again(hints);
		if (chdir("/") < 0 || !undo_each(hints, unmask))
			break;
	}
}
