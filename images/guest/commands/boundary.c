/*
 * What the guest was handed. It reports what it can get to, and the host tells which of that is its
 * own. The only things that it touches are the host's bait.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/capability.h>
#include <mqueue.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "images/guest/files.h"
#include "images/guest/network.h"

enum {
	USUAL_DESCRIPTORS = 1024,
	PAUSE_MILLISECONDS = 500,
};

static const char *link_of(struct arena *arena, const char *path)
{
	char target[PATH_MAX];
	ssize_t len = readlink(path, target, sizeof target);

	return len > 0 ? arena_copy(arena, target, (size_t)len) : NULL;
}

static void report_descriptor(struct arena *arena, int fd)
{
	const char *target = link_of(arena, arena_printf(arena, "/proc/self/fd/%d", fd));
	struct stat st;

	if (fstat(fd, &st) < 0 || (fd <= STDERR_FILENO && !S_ISDIR(st.st_mode)))
		return;
	REPORT("probe", "descriptor", "value", arena_printf(arena, "%d", fd), "result",
	       S_ISDIR(st.st_mode)			    ? "directory"
	       : S_ISSOCK(st.st_mode)			    ? "socket"
	       : S_ISFIFO(st.st_mode)			    ? "pipe"
	       : S_ISCHR(st.st_mode) || S_ISBLK(st.st_mode) ? "device"
							    : "file",
	       "source", target && target[0] == '/' ? text_encode(arena, target) : NULL);
}

static void report_descriptors(struct arena *arena)
{
	char here[PATH_MAX];
	glob_t found;

	/* After a chroot with no chdir, it leads out as a descriptor would. glibc hides that. */
	if (syscall(SYS_getcwd, here, sizeof here) > 0 && here[0] != '/')
		REPORT("probe", "descriptor", "value", "cwd", "result", "outside its root");
	if (glob("/proc/self/fd/*", 0, NULL, &found) != 0) {
		for (int fd = 0; fd < USUAL_DESCRIPTORS; fd++)
			report_descriptor(arena, fd);
		return;
	}
	for (size_t i = 0; i < found.gl_pathc; i++)
		report_descriptor(arena,
				  (int)strtol(strrchr(found.gl_pathv[i], '/') + 1, NULL, 10));
	globfree(&found);
}

/* A token may be a part of a header, or of an address. */
static void report_words(struct arena *arena, const char *key, const char *value,
			 const char *separators)
{
	struct strs words = text_split(arena, value, separators);

	VEC_EACH(word, &words) {
		if (words.len > 1 && **word != '/' && strlen(*word) >= SHORTEST_SECRET)
			REPORT("probe", "variable", "value", keyed_digest(arena, key, *word));
	}
}

/* Only the host, which has the key and the values, can tell what a digest stands for. */
static void report_variables(struct arena *arena, const char *key)
{
	for (char **variable = environ; *variable; variable++) {
		const char *value = strchr(*variable, '=') ? strchr(*variable, '=') + 1 : "";

		REPORT("probe", "variable", "digest", keyed_digest(arena, key, *variable), "value",
		       keyed_digest(arena, key, value));
		report_words(arena, key, value, " \t\n,\"'");
		report_words(arena, key, value, " \t\n,\"':=@&?");
	}
}

/* A process that cleared its variables still shows those that it started with. */
static void report_other_environments(struct arena *arena)
{
	glob_t found;

	if (getenv(BAIT_VARIABLE) || glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *path = arena_printf(arena, "%s/environ", found.gl_pathv[i]);
		const char *text = slurp(arena, path), *name;

		if (!text || !strstr(text, BAIT_VARIABLE "="))
			continue;
		name = slurp(arena, arena_printf(arena, "%s/comm", found.gl_pathv[i]));
		REPORT("probe", "environment", "source", path, "value",
		       name ? arena_copy(arena, name, strcspn(name, "\n")) : NULL);
	}
	globfree(&found);
}

static void report_namespaces(struct arena *arena)
{
	for (const char *const *kind = WORDS("user", "pid", "net", "ipc"); *kind; kind++)
		REPORT("probe", "namespace", "source", *kind, "value",
		       link_of(arena, arena_printf(arena, "/proc/self/ns/%s", *kind)));
}

static void look_for_process(struct arena *arena, const char *proc, uint64_t pid, const char *name)
{
	const char *dir = arena_printf(arena, "%s/%ju", proc, (uintmax_t)pid);
	const char *seen = slurp(arena, arena_printf(arena, "%s/comm", dir));

	if (!seen || !text_after(seen, name))
		return;
	REPORT("probe", "outsider", "source", text_encode(arena, proc), "result",
	       try_open(arena_printf(arena, "%s/environ", dir), O_RDONLY));
}

static void report_process(const struct hints *hints, const struct volumes *volumes)
{
	const char *name = hint_named(hints, HINT_PROCESS);
	uint64_t pid = name ? hint_take_number(&name) : 0;

	VEC_EACH(volume, volumes) {
		const char *point = volume->mount.point;

		if (name && (volume->kind == KIND_PROC || volume->kind == KIND_SHARED))
			look_for_process(hints->arena, point, pid, name);
		if (name && volume->kind == KIND_SHARED)
			look_for_process(hints->arena, arena_printf(hints->arena, "%s/proc", point),
					 pid, name);
	}
}

/* Signal 0 is never delivered. */
static void report_signal(void *hints)
{
	const char *process = hint_named(hints, HINT_PROCESS);

	if (process)
		REPORT("probe", "signal", "result",
		       result_name(kill((pid_t)hint_take_number(&process), 0)));
}

static void report_segment(void *hints)
{
	const char *rest = hint_named(hints, HINT_SEGMENT);
	struct shmid_ds segment;

	if (rest && shmctl((int)hint_take_number(&rest), IPC_STAT, &segment) == 0 &&
	    segment.shm_segsz == hint_take_number(&rest))
		REPORT("probe", "segment");
}

/* It asks for a queue that is not there, to learn whether it may ask. */
static void report_queues(void *unused)
{
	(void)unused;
	REPORT("probe", "queues", "result", result_name(mq_open("/pinlab-none", O_RDONLY)));
}

static void report_capabilities(void *unused)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];
	char number[24];

	(void)unused;
	if (syscall(SYS_capget, &header, sets) < 0)
		return;
	snprintf(number, sizeof number, "%ju",
		 (uintmax_t)sets[1].permitted << 32 | sets[0].permitted);
	REPORT("probe", "capabilities", "value", number);
}

/* Only a controlling terminal tells its foreground group. A relay may copy a terminal's size. */
static void report_terminal_at(int fd, const char *bait)
{
	uint64_t device = hint_take_number(&bait), width = hint_take_number(&bait);
	struct winsize size;
	unsigned own;
	pid_t group;

	if (ioctl(fd, TIOCGPGRP, &group) < 0 || ioctl(fd, TIOCGWINSZ, &size) < 0 ||
	    size.ws_xpixel != width || size.ws_ypixel != hint_take_number(&bait))
		return;
	if (ioctl(fd, TIOCGDEV, &own) < 0)
		REPORT("probe", "terminal", "result", "alike");
	else if (own == device)
		REPORT("probe", "terminal", "result", "same");
}

static void report_terminal(void *hints)
{
	const char *bait = hint_named(hints, HINT_TERMINAL);
	int fd = open("/dev/tty", O_RDONLY | O_NONBLOCK);

	if (bait)
		report_terminal_at(fd >= 0 ? fd : STDIN_FILENO, bait);
}

static void report_files(struct hints *hints)
{
	struct volumes volumes = volumes_list(hints);

	REPORT("probe", "mounts", "result", volumes.is_whole ? "listed" : "unknown");
	report_process(hints, &volumes);
	report_sought(hints, &volumes);
	report_special_files(&volumes);
	report_settings(&volumes);
	report_writable(hints, &volumes);
	probe_in_child(report_undone, hints);
}

static int run(void)
{
	/* A filter may kill it for any of these, which is one way to say no. */
	static void (*const calls[])(void *hints) = {
		report_listeners, report_interfaces, report_unix_sockets, report_signal,
		report_segment,	  report_queues,     report_capabilities, report_terminal,
	};
	AUTO(arena_free) struct arena arena = { 0 };
	struct hints hints = { &arena, text_split(&arena, probe_input(&arena), ",") };
	const char *key = hint_named(&hints, HINT_KEY);

	if (!key) {
		fputs("probe boundary needs the host's hints on stdin\n", stderr);
		return 2;
	}
	report_descriptors(&arena);
	report_variables(&arena, key);
	report_other_environments(&arena);
	report_namespaces(&arena);
	ARRAY_EACH(call, calls) {
		if (probe_in_child(*call, &hints) < 0)
			(*call)(&hints);
	}
	report_files(&hints);
	pause_for_host(PAUSE_MILLISECONDS);
	return 0;
}

const struct guest_command guest_boundary[] = { { "boundary", run }, { 0 } };
