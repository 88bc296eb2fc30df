/* The guest's mounts, and a walk through the files of one. */
#pragma once

#include <time.h>

#include "base/mounts.h"
#include "images/guest/hints.h"

enum mount_kind {
	KIND_PLAIN,
	KIND_OVERLAY,
	KIND_SHARED,
	KIND_PROC,
	KIND_SYSFS,
	KIND_CONTROL,  /* the kernel's other settings, such as cgroups */
	KIND_DELICATE, /* and those whose files act when they are opened, such as tracefs */
	KIND_OTHER,    /* of the kernel's, with neither settings nor anyone's files */
};

/* A mount that the guest can get to. */
struct volume {
	struct mount mount; /* only its point is known, if its type is NULL */
	enum mount_kind kind;
	unsigned char type; /* of its top: DT_DIR, or that of a file that is mounted alone */
	bool is_undone;	    /* it is as the guest has made it, and not as it was given */
};

struct volumes {
	struct volume *at; /* by their points */
	size_t len, cap;
	bool is_whole; /* or the guest has no way to list them */
};

struct volumes volumes_list(const struct hints *hints);
/* The one that holds `path`; or NULL. */
const struct volume *volume_of(const struct volumes *volumes, const char *path);
/* Reports a path with what the host needs to tell whose it is. `value` may be NULL. */
void report_path(const struct volume *volume, const char *probe, const char *path,
		 const char *value, const char *result);

enum step {
	STEP_ENTER,
	STEP_SKIP,
	STEP_STOP,
};

struct walk {
	const struct volumes *volumes;
	/* `type` is DT_DIR or the like. It sees the top too. */
	enum step (*visit)(struct walk *walk, const char *path, unsigned char type);
	void *context;
	int64_t budget;	 /* in files; a directory costs as much as several */
	time_t deadline; /* 0 for none */

	const struct volume *volume;
	bool is_cut;	 /* by those two */
	bool is_blind;	 /* it could enter a directory, and not list it */
	bool is_blinded; /* by a security module, where the directory's mode would let it */
};

/* Breadth first. It follows no link, and enters no other mount. */
void walk_volume(struct walk *walk, const struct volume *volume);
