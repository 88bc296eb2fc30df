/* What virtual machines share: a request goes in by the initramfs, and out by the console. */
#pragma once

#include "images/guest/protocol.h"
#include "orchestrator/launch/driver.h"

/* These go last. A panic and a finished command both end in a reset. */
#define MACHINE_KERNEL_ARGS "console=ttyS0 loglevel=1 panic=-1 rdinit=" GUEST_PROBE " -- init"

struct machine {
	const char *kernel, *initramfs;
	const char *disk; /* NULL if the image is the initramfs */
	int cpus, memory_mib;
};

/* A driver's `start`, for an engine that cannot do without KVM. */
int machine_need_kvm(struct sandbox *box, struct err *err);
/* Sets only the size, from the target's settings, and records it. */
void machine_size(struct sandbox *box, struct machine *machine);
/* Writes an initramfs that ends in the request, and says what to boot. */
int machine_prepare(struct sandbox *box, const struct request *request, struct machine *machine,
		    struct err *err);
/* Leaves the command's output in `output->out`, and logs the rest. Fails unless it exited with 0.
 */
int machine_read_console(struct output *output, struct err *err);
/* Runs the engine, whose stdout is the console, and reads that. */
int machine_run(struct sandbox *box, const char *const words[], struct output *output,
		struct err *err);
