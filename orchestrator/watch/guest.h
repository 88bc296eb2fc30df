/* Finding the processes that run a guest's code, or serve its calls. */
#pragma once

#include "base/procfs.h"

struct guest_clues {
	/* The program that faces the guest, among those that we run: NULL for all, "" if unknown.
	 */
	const char *program;
	const char *probe_name; /* that the probe gave its process; or NULL */
	const char *marker;	/* a part of the path of the probe's file */
};

struct guest {
	struct pids facing; /* none if the sandbox hides them */
	pid_t probe;	    /* if it runs on this kernel; or 0 */
	pid_t file_server;  /* whose mounts are the guest's, if it does not; or 0 */
	bool is_ours;	    /* we started what faces it, and no daemon did */
};

/* Call it while the guest waits. */
struct guest guest_find(struct arena *arena, const struct guest_clues *clues);
/* The name of a probe of ours that has come to that pause, counted from 1; or NULL. */
const char *guest_paused(struct arena *arena, size_t pause);
