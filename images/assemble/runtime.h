/*
 * An engine with its libraries and firmware, unpacked from the store into the lab's cache.
 * The artifact that stands for it is a manifest of every path, mode and hash in that directory.
 */
#pragma once

#include "ledger/store.h"

/* Every runtime has this account, with ids for a user namespace. */
#define RUNTIME_USER "sandbox"

struct runtime {
	const char *dir;
	struct artifact manifest;
};

/*
 * Verifies the directory against its manifest, and unpacks it again if anything differs.
 * If `files` is one bare program, it is installed under the name `program`.
 */
int runtime_obtain(struct arena *arena, const struct lab *lab, const char *program,
		   const struct artifacts *files, struct runtime *runtime, struct err *err);
