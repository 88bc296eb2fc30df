#include "base/procfs.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

bool pids_have(const struct pids *pids, pid_t pid)
{
	VEC_EACH(known, pids) {
		if (*known == pid)
			return true;
	}
	return false;
}

struct pids procfs_all(struct arena *arena)
{
	struct strs names = { 0 };
	struct pids pids = { 0 };
	struct err ignored;
	uint64_t pid;

	dir_list(arena, "/proc", &names, &ignored);
	VEC_EACH(name, &names) {
		if (text_to_count(*name, &pid))
			*VEC_PUSH(arena, &pids) = (pid_t)pid;
	}
	return pids;
}

/* Our own children are the reapers. */
static bool is_below_a_reaper(pid_t pid)
{
	for (int depth = 1; pid > 1; depth++) {
		if ((pid = procfs_parent(pid)) == getpid())
			return depth > 1;
	}
	return false;
}

struct pids procfs_ours(struct arena *arena)
{
	struct pids all = procfs_all(arena), ours = { 0 };

	VEC_EACH(pid, &all) {
		if (is_below_a_reaper(*pid))
			*VEC_PUSH(arena, &ours) = *pid;
	}
	return ours;
}

const char *procfs_path(struct arena *arena, pid_t pid, const char *name)
{
	return arena_printf(arena, "/proc/%d/%s", (int)pid, name);
}

const char *procfs_read(struct arena *arena, pid_t pid, const char *name)
{
	return file_peek(arena, procfs_path(arena, pid, name));
}

const char *procfs_link(struct arena *arena, pid_t pid, const char *name)
{
	char target[PATH_MAX];
	ssize_t len = readlink(procfs_path(arena, pid, name), target, sizeof target);

	return len < 0 ? NULL : arena_copy(arena, target, (size_t)len);
}

pid_t procfs_parent(pid_t pid)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *stat = procfs_read(&arena, pid, "stat");
	/* "PID (NAME) S PPID ...", where the name may hold anything. */
	const char *name_end = stat ? strrchr(stat, ')') : NULL;

	return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

struct strs procfs_argv(struct arena *arena, pid_t pid)
{
	AUTO(buf_free) struct buf text = { 0 };
	struct strs words = { 0 };
	struct err ignored;

	file_read(procfs_path(arena, pid, "cmdline"), NULL, &text, &ignored);
	for (size_t at = 0; at < text.len; at += strlen(text.data + at) + 1)
		strs_add(arena, &words, arena_strdup(arena, text.data + at));
	return words;
}

const char *procfs_program(struct arena *arena, pid_t pid)
{
	struct strs words = procfs_argv(arena, pid);

	return words.len > 0 ? path_base(words.at[0]) : "";
}

struct strs procfs_descriptors(struct arena *arena, pid_t pid)
{
	struct strs numbers = { 0 }, targets = { 0 };
	struct err ignored;

	dir_list(arena, procfs_path(arena, pid, "fd"), &numbers, &ignored);
	VEC_EACH(number, &numbers)
		strs_add_all(arena, &targets,
			     WORDS(procfs_link(arena, pid, path_join(arena, "fd", *number))));
	return targets;
}
