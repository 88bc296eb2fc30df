/* The one place that runs other programs. Nothing outlives the call, but by `background`. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/buf.h"
#include "base/limit.h"
#include "base/reaper.h"
#include "base/terminal.h"

/* What a program left running. Starts zeroed; end it with background_end. */
struct background {
	struct reaper reaper;
	int streams[2]; /* kept open, or it would die of its next message */
};

/* What to put on a program's stdin. */
enum proc_reply {
	REPLY_NOTHING,
	REPLY_LINE, /* an empty one */
	REPLY_END,
};

struct proc {
	const char *const *argv; /* argv[0] is a path; PATH is never searched */
	const char *const *env;	 /* the whole environment */
	const char *dir;	 /* where it starts; NULL for here */
	const char *input;	 /* its stdin, at most a pipe's 64 KiB; NULL for none */
	bool as_root;		 /* under sudo, whether it is root or the invoking user */
	const struct limit *time;
	const struct limit *output;  /* for stdout and stderr together */
	const struct limit *silence; /* optional: how long it may print nothing */
	bool on_terminal;	     /* its stdin and stdout are a raw pseudo-terminal */
	/* Optional: its controlling terminal. What is written there counts as its stderr. */
	const struct terminal *terminal;
	bool is_as_typed; /* it gets that as its stdin, and the descriptors and umask that we got */
	int passed_fd;	  /* optional: one more descriptor, which it gets as 3 */
	bool is_cleanup;  /* it runs even after a signal, and outlasts pinlab */
	struct background
		*background; /* optional: takes over whatever still runs once it succeeds */
	const char *ready;   /* with `background`: once this file exists, it has succeeded */
	/* Optional: runs in the child just before exec. */
	int (*prepare)(const void *context, struct err *err);
	const void *context;
	/*
	 * Optional: called every few milliseconds with what the program has printed. Its reply
	 * needs `keeps_stdin`, without which stdin ends after `input`.
	 */
	enum proc_reply (*watch)(void *context, const struct buf *printed);
	bool keeps_stdin;
	void *watch_context;
};

struct output {
	struct buf out, log; /* stdout and stderr */
	int status;	     /* as from waitpid */
	bool has_exited;     /* by itself, within its limits */
};

/*
 * Runs a program to its end. Fails unless it exits with 0 within its limits, and then quotes the
 * end of its stderr. `output` holds what it printed either way.
 */
int proc_run(const struct proc *proc, struct output *output, struct err *err);
/*
 * For a reaper's child, whose reaper ends the program: starts it with `stream` as its stdin and
 * stdout and `log` as its stderr, and does not wait. Of `proc`, the limits do not apply.
 */
int proc_attach(const struct proc *proc, int stream, int log, struct err *err);
void output_free(struct output *output);
void background_end(struct background *background);
/* Appends what it has written to its stderr since it was left. */
void background_read_log(const struct background *background, struct buf *log);
