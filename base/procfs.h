/* Other processes, as /proc shows them. One that is gone or hidden from us has nothing. */
#pragma once

#include <sys/types.h>

#include "base/text.h"

struct pids {
	pid_t *at;
	size_t len, cap;
};

bool pids_have(const struct pids *pids, pid_t pid);

/* Every process that we can see. */
struct pids procfs_all(struct arena *arena);
/* The programs that we run and all that they started, without the reapers in between. */
struct pids procfs_ours(struct arena *arena);
/* /proc/PID/NAME */
const char *procfs_path(struct arena *arena, pid_t pid, const char *name);
/* That file's text, and that link's target; or NULL. */
const char *procfs_read(struct arena *arena, pid_t pid, const char *name);
const char *procfs_link(struct arena *arena, pid_t pid, const char *name);
/* 0 if it has none. */
pid_t procfs_parent(pid_t pid);
struct strs procfs_argv(struct arena *arena, pid_t pid);
/* The last part of its argv[0]; or "". */
const char *procfs_program(struct arena *arena, pid_t pid);
/* What each of its descriptors is open on. */
struct strs procfs_descriptors(struct arena *arena, pid_t pid);
