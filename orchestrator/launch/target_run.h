/* A target while it is measured: its files made ready, and its launches recorded in the run. */
#pragma once

#include "orchestrator/launch/driver.h"

struct target_run {
	const struct lab *lab;
	const struct host *host;
	struct run *run; /* its arena holds whatever is said about the target */
	const struct target *target;
	const struct driver *driver;

	struct launch_files files;

	const char *failure; /* once it is known not to start: why */
	int64_t last_launch; /* 0 before the first */
	bool has_run;	     /* some launch succeeded */
	bool program_ended;  /* in the last launch: its set-up was sound, and nothing stopped it */
	bool lost_file_access; /* in the last launch: it had root, but not root's access to files */
	bool needs_retry;      /* its driver's first way of starting it has failed */
};

/* What one launch of the probe brought back. It lives in the run's arena. */
struct sample {
	const char *output;
	const char *baseline; /* the same command's output on the host */
	const char *settings; /* JSON */
	enum kernel_kind kernel;
};

struct probe_request {
	const char *command; /* of the probe */
	bool compares; /* it also runs on the host, and both get one key that is never stored */
	unsigned hardening;	     /* to turn on besides the target's own */
	unsigned hardening_left_out; /* for a control: it is set up as for these, but does not get
				      * them
				      */
	const struct watcher *watcher;
	const void *context; /* for a driver that wants more */
};

/* Runs an probe request in a new sandbox, and records the launch however it ends. */
int target_run_probe(struct target_run *target_run, const struct probe_request *probe,
		     struct sample *sample, struct err *err);
