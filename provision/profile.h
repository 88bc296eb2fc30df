/* A host profile: the state that a lab host should be in. docs/hosts.md describes every key. */
#pragma once

#include "base/buf.h"
#include "pins/set/doc.h"

#define PROFILE_SNAPSHOT_FILE "/etc/apt/apt.conf.d/50pinlab-snapshot"

struct profile_file {
	const char *path, *text;
};

struct profile {
	const char *name;
	const char *distribution, *kernel, *snapshot;
	struct strs packages, holds, groups;
	VEC(struct profile_file) files; /* with the one that sets the snapshot */
	const struct profile *undone;	/* another, whose files and holds are taken back; or NULL */
};

/* Loads a shipped profile by name, or else the YAML file at that path. */
int profile_load(struct arena *arena, const char *name_or_path, const struct settings *settings,
		 struct profile *profile, struct err *err);
/* User-data that brings a new server to the profile's state. `user` joins its groups, unless NULL.
 */
void profile_cloud_init(const struct profile *profile, const char *user, struct buf *out);
