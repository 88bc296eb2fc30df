/*
 * A keeper is a process that stands between pinlab and a child. When the child exits, or pinlab
 * lets go of the leash (even by dying), it kills everything that descends from the child. So no
 * sandbox outlives its launch, however it daemonises.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/err.h"

struct keeper {
	bool lingers;	/* given: what the child started lives on until keeper_finish */
	unsigned grace; /* given: for how many seconds the child may go on if pinlab dies */
	pid_t pid;
	int leash; /* becomes readable once the child is gone, and all else unless it lingers */
};

/* Runs in the child, with default signal handling. It returns the child's exit status. */
typedef int keeper_child(void *context);

/* Forks the keeper, which forks the child. No other thread may be at work. */
int keeper_start(struct keeper *keeper, keeper_child *child, void *context, struct err *err);
/* Ends whatever still runs, waits until it is gone, and returns the child's wait status. */
int keeper_finish(struct keeper *keeper);
/* The child's wait status, if it has ended. */
bool keeper_peek(const struct keeper *keeper, int *status);
