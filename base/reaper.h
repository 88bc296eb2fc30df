/*
 * A reaper is a process that stands between pinlab and a child. When the child exits, or pinlab
 * closes the control socket (even by dying), it kills everything that descends from the child. So
 * no sandbox outlives its launch, however it daemonises.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/err.h"

struct reaper {
	bool keeps_descendants; /* given: what the child started lives on until reaper_finish */
	unsigned grace;		/* given: for how many seconds the child may go on if pinlab dies */
	pid_t pid;
	int control_fd; /* becomes readable once the child is gone, and all else unless that is kept
			 */
};

/* Runs in the child, with default signal handling. It returns the child's exit status. */
typedef int reaper_child(void *context);

/* Forks the reaper, which forks the child. No other thread may be at work. */
int reaper_start(struct reaper *reaper, reaper_child *child, void *context, struct err *err);
/* Ends whatever still runs, waits until it is gone, and returns the child's wait status. */
int reaper_finish(struct reaper *reaper);
/* The child's wait status, if it has ended. */
bool reaper_peek(const struct reaper *reaper, int *status);
