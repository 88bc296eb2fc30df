/*
 * Starting an engine's program from its runtime, with its pinned libraries and not the host's.
 *
 * An engine that needs its own root runs in a mount namespace whose root is the runtime: it can
 * start itself again, and leaves no mount behind. Any other runs through the runtime's own loader.
 * What a program still needs of the host's is hashed into the launch.
 */
#pragma once

#include "orchestrator/drivers/driver.h"

/* Finds a program, on PATH only if there is no runtime. Sets `engine`, `seen_dir` and `host_files`.
 */
int engine_locate(struct sandbox *box, const char *name, struct err *err);
/* "PATH=...", by which the engine finds its helpers. */
const char *engine_search_path(struct sandbox *box);
/* Runs the program with `words` in the sandbox's directory. With no `input`, a watcher may reply.
 */
int engine_run(struct sandbox *box, const char *const words[], const char *input,
	       struct output *output, struct err *err);
/* The same, until it exits or the file `ready` exists. What it starts lasts as long as the sandbox.
 */
int engine_reside(struct sandbox *box, const char *const words[], const char *ready,
		  struct output *output, struct err *err);
/* The same, even after a signal: see detached.h. */
int engine_clean_up(struct sandbox *box, const char *const words[], struct err *err);
/* Runs the probe on the host itself; as a baseline, without the guards. `request->argv[0]` is
 * passed over. */
int engine_run_bare(struct sandbox *box, const struct request *request, bool is_baseline,
		    struct output *output, struct err *err);
/* Runs the probe on the host, in all of the sandbox's guards: if that fails, no engine is to blame.
 */
int engine_rehearse(struct sandbox *box, struct err *err);
