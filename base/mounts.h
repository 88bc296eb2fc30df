/* A mount table, as /proc/PID/mountinfo has it. The guest's probe has this module too. */
#pragma once

#include <sys/types.h>

#include "base/text.h"

struct mount {
	uint64_t id;
	dev_t device;	   /* of its file system */
	const char *root;  /* the path in that file system which it shows */
	const char *point; /* where it shows it */
	const char *type;
	const char *upper; /* where an overlay keeps its changes; or NULL */
	bool is_read_only;
};

/* In the kernel's order, in which a mount follows those that it hides. */
struct mounts {
	struct mount *at;
	size_t len, cap;
};

/* `text` may be NULL. */
struct mounts mounts_parse(struct arena *arena, const char *text);
/* The mount with that id; or if there is none, the one that seems to hold `path`; or NULL. */
const struct mount *mounts_find(const struct mounts *mounts, uint64_t id, const char *path);

/* The rest of `path` below `dir`, from its slash; "" for `dir` itself; NULL if it is elsewhere. */
const char *path_below(const char *path, const char *dir);
/* `path`, with `to` in the place of its directory `from`; NULL if it is elsewhere. */
const char *path_rebase(struct arena *arena, const char *path, const char *from, const char *to);
