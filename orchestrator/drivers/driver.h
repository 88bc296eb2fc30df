/* A driver knows how one engine starts a sandbox. A new one is a file here and a row in driver.c.
 */
#pragma once

#include "base/json.h"
#include "base/proc.h"
#include "orchestrator/drivers/guard.h"
#include "orchestrator/drivers/secrets.h"
#include "orchestrator/kit.h"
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
	const struct kit *kit;

	const char *dir;      /* its own directory */
	const char *seen_dir; /* the same, as the engine sees it */
	const char *id;	      /* for its container and cgroup */
	const char *program;  /* the one that was located last */
	struct strs engine;   /* the words that start it */
	struct strs env;
	struct strs lent; /* more of its environment, which is not recorded */
	struct secrets secrets;
	struct resident resident;
	const char *created; /* what the command driver's `create` printed last */
	bool as_root, in_own_root, emulated;
	bool is_offline;		    /* the engine too gets no network */
	const struct limit *time, *silence; /* NULL for the usual, and for none */
	bool is_retry;			    /* the last launch failed, and set `may_retry` */
	bool may_retry;
	bool may_load_profile;	       /* the host lacked the one that its engine loads */
	unsigned guards, guards_taken; /* a GUARD_BIT for each to turn on, and each that the driver
					  sees to */
	unsigned guards_left_out; /* in a control: those that it is set up for, and does not get */
	bool engine_ended;   /* it was started, and ended by itself: no limit or outsider stopped it
			      */
	const void *context; /* the errand's */
	const struct watcher *watcher;
	int64_t milliseconds; /* in its programs */
	size_t watched_to;    /* in the guest's output */

	json_t *settings; /* all that decides how it runs, for the record */
	VEC(struct launch_input) host_files;
};

/* A command for a guest. */
struct request {
	const char *const *argv;
	const char *input;
};

struct driver {
	const char *name;
	struct kit_form form;
	enum kernel_kind kernel;
	const char *front;     /* the process that faces the guest; NULL if all do */
	bool needs_own_root;   /* see engine.h */
	bool is_deaf;	       /* no input reaches a guest that is running */
	bool needs_terminal;   /* or it passes nothing on while a guest runs */
	bool is_client;	       /* it runs as the user, even under sudo */
	bool has_fixed_layers; /* it has no way to turn one on */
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

extern const struct driver driver_none, driver_bwrap, driver_runc, driver_runsc, driver_qemu,
	driver_firecracker, driver_cloud_hypervisor, driver_microsandbox, driver_docker,
	driver_command;

/* The target's driver. Fails if there is none of that name, or the target's keys do not suit it. */
const struct driver *driver_of(struct arena *arena, const struct target *target, struct err *err);
/* Whether its sandboxes on this host have to do without root, or with a user namespace's only. */
bool driver_is_rootless(const struct driver *driver);
/* "host", "userspace" or "guest" */
const char *kernel_kind_name(enum kernel_kind kind);
enum kernel_kind kernel_kind_of(const char *name);
