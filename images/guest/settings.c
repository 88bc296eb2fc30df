/* The search for settings of the kernel's that the guest can write. It writes none. */
#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "images/guest/files.h"

enum {
	BUDGET = 20000
};

/* One from each part of /proc that is the whole machine's. Only those of net have a namespace. */
static const char *const samples[] = {
	"/sys/kernel/core_pattern",
	"/sys/kernel/modprobe",
	"/sys/kernel/random/write_wakeup_threshold",
	"/sys/vm/swappiness",
	"/sys/fs/suid_dumpable",
	"/sys/dev/tty/ldisc_autoload",
	"/sys/debug/exception-trace",
	"/sys/net/ipv4/ip_forward",
	"/sysrq-trigger",
	"/irq/default_smp_affinity",
};

/* A file that anyone may write to is there to ask the kernel, and sets nothing. */
static bool can_set(const struct volume *volume, const char *path)
{
	struct stat st;

	if (!may_access(path, W_OK) || lstat(path, &st) < 0 || st.st_mode & S_IWOTH)
		return false;
	return volume->kind == KIND_DELICATE || text_equal(try_open(path, O_WRONLY), "ok");
}

/* One file stands for its whole mount. An interface's belong to its network namespace. */
static enum step visit(struct walk *walk, const char *path, unsigned char type)
{
	if (type == DT_DIR && text_ends_with(path, "/net"))
		return STEP_SKIP;
	if (type != DT_REG || !can_set(walk->volume, path))
		return STEP_ENTER;
	report_path(walk->volume, walk->volume->kind > KIND_SYSFS ? "control" : "setting",
		    walk->volume->mount.point, NULL, "ok");
	return STEP_STOP;
}

static void search(const struct volumes *volumes, const struct volume *volume)
{
	walk_volume(&(struct walk){ volumes, visit, .budget = BUDGET }, volume);
}

/* A sample stands for its directory, unless that is the top of /proc or another mount's. */
static void try_sample(struct arena *arena, const struct volume *volume, const char *sample,
		       const char *path)
{
	bool is_alone = strrchr(sample, '/') == sample || text_equal(path, volume->mount.point);

	if (can_set(volume, path))
		report_path(volume, "setting",
			    is_alone ? path
				     : arena_copy(arena, path, (size_t)(strrchr(path, '/') - path)),
			    NULL, "ok");
}

static void search_proc(const struct volumes *volumes, const struct volume *volume)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const struct mount *mount = &volume->mount;
	const char *root = mount->type ? mount->root : path_below(mount->point, "/proc");
	bool has_sample = false;

	root = root && root[0] ? root : "/";
	ARRAY_EACH(sample, samples) {
		const char *path = path_rebase(&arena, *sample, root, mount->point);

		has_sample |= path != NULL;
		if (path && volume_of(volumes, path) == volume)
			try_sample(&arena, volume, *sample, path);
	}
	if (!has_sample && path_below(root, "/sys") && !path_below(root, "/sys/user"))
		search(volumes, volume);
}

void report_settings(const struct volumes *volumes)
{
	VEC_EACH(volume, volumes) {
		if (volume->mount.is_read_only)
			continue;
		if (volume->kind == KIND_PROC)
			search_proc(volumes, volume);
		else if (volume->kind >= KIND_SYSFS && volume->kind < KIND_OTHER)
			search(volumes, volume);
	}
}
