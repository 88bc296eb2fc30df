/* gVisor, with the configuration that `runsc spec` writes. */
#include "orchestrator/drivers/oci.h"

static int start(struct sandbox *box, struct err *err)
{
	return oci_start(box, WORDS("spec"), err);
}

static int exec(struct sandbox *box, const struct request *request, struct output *output,
		struct err *err)
{
	return oci_exec(box,
			box->as_root ? WORDS("--network=none")
				     : WORDS("--network=none", "--rootless", "--ignore-cgroups"),
			request, output, err);
}

const struct driver driver_runsc = {
	.name = "runsc",
	.needs = { "runsc", &format_tar },
	.kernel = KERNEL_USERSPACE,
	.guest_process = "runsc-sandbox",
	.needs_own_root = true,
	.required = WORDS("runtime", "image"),
	.optional = WORDS("hostname", "flags"),
	.start = start,
	.exec = exec,
};
