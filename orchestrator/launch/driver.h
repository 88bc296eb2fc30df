/* A driver knows how one engine starts a sandbox. The drivers themselves are in drivers/. */
#pragma once

#include "base/json.h"
#include "base/proc.h"
#include "orchestrator/launch/files.h"
#include "orchestrator/launch/hardening.h"
#include "orchestrator/launch/secrets.h"
#include "provision/host.h"

/* Whose kernel answers a guest's system calls. */
enum kernel_kind {
	KERNEL_HOST,
	KERNEL_USERSPACE,
	KERNEL_GUEST,
};

/* Looks at a sandbox from the host. Each hook may be NULL. */
struct watcher {
	void *context;
	void (*starting)(void *context);			/* just before the engine starts */
	void (*tick)(void *context, const struct buf *printed); /* every few milliseconds */
	/* While the guest waits for it; unless `is_late`, as its engine held its output back. */
	void (*paused)(void *context, bool is_late);
};

/* One launch. See sandbox.h for its life. */
struct sandbox {
	struct arena arena;
	const struct lab *lab;
	const struct host *host;
	const struct target *target;
	const struct driver *driver;
	const struct launch_files *files;

	const char *dir;      /* its own directory */
	const char *seen_dir; /* the same, as the engine sees it */
	const char *id;	      /* for its container and cgroup */
	const char *program;  /* the one that was located last */
	struct strs argv;     /* the words that start it */
	struct strs env;
	struct strs passed_env; /* more of its environment, which is not recorded */
	struct secrets secrets;
	struct background background;
	const char *created; /* what the command driver's `create` printed last */
	bool as_root, in_own_root, emulated;
	bool is_offline;		    /* the engine too gets no network */
	const struct limit *time, *silence; /* NULL for the usual, and for none */
	bool is_retry;			    /* the last launch failed, and set `may_retry` */
	bool may_retry;
	bool may_load_profile;		     /* the host lacked the one that its engine loads */
	unsigned hardening, hardening_taken; /* a HARDENING_BIT for each to turn on, and each that
					  the driver sees to */
	unsigned hardening_left_out; /* in a control: those that it is set up for, and does not get
				      */
	bool program_ended;  /* it was started, and ended by itself: no limit or outsider stopped it
			      */
	const void *context; /* the probe request's */
	const struct watcher *watcher;
	int64_t milliseconds; /* in its programs */
	size_t watched_to;    /* in the guest's output */

	json_t *settings; /* all that decides how it runs, for the record */
	VEC(struct launch_input) host_files;
	struct enforcers *enforcers; /* see enforcers.h */
};

/* A command for a guest. */
struct request {
	const char *const *argv;
	const char *input;
};

struct driver {
	const char *name;
	struct launch_needs needs;
	enum kernel_kind kernel;
	const char *guest_process; /* the process that faces the guest; NULL if all do */
	bool needs_own_root;	   /* see engine.h */
	bool no_stdin;		   /* no input reaches a guest that is running */
	bool needs_terminal;	   /* or it passes nothing on while a guest runs */
	bool is_client;		   /* it runs as the user, even under sudo */
	bool is_control;	   /* it starts no sandbox, and shows what the host itself gives */
	bool uses_host_program;	   /* unless the target pins a runtime */
	bool has_fixed_layers;	   /* it has no way to turn one on */
	const char *const *required, *const *optional; /* keys of a target */

	/* Optional: fills in what depends on the target, in a copy of the driver. */
	int (*adapt)(struct arena *arena, const struct target *target, struct driver *driver,
		     struct err *err);
	/* Optional: makes the sandbox ready. */
	int (*start)(struct sandbox *box, struct err *err);
	/* `output->out` gets what the command printed, and `output->log` all else. */
	int (*exec)(struct sandbox *box, const struct request *request, struct output *output,
		    struct err *err);
	/* Optional: undoes what the end of its processes does not. */
	void (*stop)(struct sandbox *box);
};

/* Whether its sandboxes on this host have to do without root, or with a user namespace's only. */
bool driver_is_rootless(const struct driver *driver);
/* "host", "userspace" or "guest" */
const char *kernel_kind_name(enum kernel_kind kind);
enum kernel_kind kernel_kind_of(const char *name);
