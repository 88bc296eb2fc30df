/* The control: the probe with no sandbox at all. */
#include "base/privilege.h"
#include "orchestrator/launch/program.h"

static int exec(struct sandbox *box, const struct request *request, struct output *output,
		struct err *err)
{
	struct strs argv = { 0 };

	strs_add_all(&box->arena, &argv, request->argv);
	json_put(box->settings, "argv", json_texts(&argv));
	json_put(box->settings, "as_root", json_boolean(privilege_available()));
	return program_run_bare(box, request, false, output, err);
}

const struct driver driver_none = {
	.name = "none",
	.is_control = true,
	.kernel = KERNEL_HOST,
	.exec = exec,
};
