/*
 * What a launch puts outside the lab. It goes in directories named like the sandbox's own, which
 * a process, the janitor, removes as soon as the launch ends or pinlab dies.
 */
#pragma once

#include <sys/types.h>

#include "base/text.h"

/* Where those directories may be, as far as this host has such places. */
struct strs janitor_places(struct arena *arena);

/* Starts zeroed; end it with janitor_finish. */
struct janitor {
	pid_t pid;
	char name[16]; /* of its process, and of no other */
	int leash;     /* it sets to work when this is closed */
};

/* For the sandbox that has `dir`. To start it again does nothing. */
int janitor_start(struct janitor *janitor, const char *dir, struct err *err);
/* Starts it, and makes the directory in one of its places, for anyone to read. NULL on failure. */
const char *janitor_make_dir(struct arena *arena, struct janitor *janitor, const char *dir,
			     const char *place, struct err *err);
void janitor_finish(struct janitor *janitor);
/* Does its work, if it was killed too. */
void janitor_sweep(const char *dir);
