/* What the guest may do with the files that it can get to. It changes and reads none of them. */
#pragma once

#include "images/guest/walk.h"

/* The top of each tree, and each other file, that it can write to. */
void report_writable(const struct hints *hints, const struct volumes *volumes);
/* The kernel's settings that it can open for writing. */
void report_settings(const struct volumes *volumes);
/* The files of the host's that it is told to seek, wherever they are mounted. */
void report_sought(const struct hints *hints, const struct volumes *volumes);
/* Those three again, where it can undo its mounts. It is work for probe_in_child. */
void report_undone(void *hints);
/* Sockets, disks and memory devices, wherever they are. */
void report_special_files(const struct volumes *volumes);

/* Whether the file's mode and its mount allow that. A security module may still refuse. */
bool may_access(const char *path, int mode);
/* Opens a file and closes it again. Returns "ok", or the name of the error. */
const char *try_open(const char *path, int flags);
