/* runc, with the configuration that `runc spec` writes. */
#include "orchestrator/drivers/oci.h"

static int start(struct sandbox *box, struct err *err)
{
	return oci_start(box, WORDS("spec", box->as_root ? NULL : "--rootless"), err);
}

static int exec(struct sandbox *box, const struct request *request, struct output *output,
		struct err *err)
{
	return oci_exec(box, NULL, request, output, err);
}

const struct driver driver_runc = {
	.name = "runc",
	.needs = { "runc", &format_tar },
	.kernel = KERNEL_HOST,
	.guest_process = "probe",
	.needs_own_root = true,
	.required = WORDS("runtime", "image"),
	.optional = WORDS("hostname", "flags"),
	.start = start,
	.exec = exec,
};
