/* The Unix sockets on which a process of this machine listens. None of them is touched. */
#pragma once

#include <sys/stat.h>

#include "base/procfs.h"

struct listener {
	const char *name; /* as it was bound; an abstract one starts with "@" */
	const char *path; /* its file, without links; NULL if it is not found there */
	struct stat file;
};

struct listeners {
	struct listener *at;
	size_t len, cap;
};

/* Those of every network namespace; but only our own has abstract ones that count. */
struct listeners listeners_list(struct arena *arena);
