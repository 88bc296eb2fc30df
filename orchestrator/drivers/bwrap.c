/* bubblewrap. It has no defaults, so this is the least that its manual suggests for a sandbox. */
#include "orchestrator/launch/program.h"
#include "orchestrator/launch/sandbox.h"

static int exec(struct sandbox *box, const struct request *request, struct output *output,
		struct err *err)
{
	const struct target *target = box->target;
	struct arena *arena = &box->arena;
	struct strs words = { 0 };

	strs_add_all(arena, &words,
		     WORDS("--unshare-all", "--die-with-parent", "--new-session", "--clearenv",
			   "--ro-bind", sandbox_seen_path(box, "rootfs"), "/", "--proc", "/proc",
			   "--dev", "/dev", "--tmpfs", "/tmp", "--chdir", "/"));
	if (target->hostname)
		strs_add_all(arena, &words, WORDS("--hostname", target->hostname));
	hardening_take(box, HARDENING_USER_NAMESPACE); /* --unshare-all has it */
	if (hardening_take(box, HARDENING_CAP_DROP))
		strs_add_all(arena, &words, WORDS("--cap-drop", "ALL"));
	sandbox_note_hostname(box, target->hostname);
	strs_add_all(arena, &words, target->flags.at);
	strs_add(arena, &words, "--");
	strs_add_all(arena, &words, request->argv);
	return program_run(box, words.at, request->input, output, err);
}

const struct driver driver_bwrap = {
	.name = "bwrap",
	.needs = { "bwrap", &format_tar },
	.kernel = KERNEL_HOST,
	.guest_process = "probe",
	.needs_own_root = true,
	.required = WORDS("runtime", "image"),
	.optional = WORDS("hostname", "flags"),
	.start = sandbox_unpack_image,
	.exec = exec,
};
