/* QEMU's microvm machine, on KVM where that works and emulated where it does not. */
#include "orchestrator/drivers/qemu.h"

#include "base/file.h"
#include "orchestrator/drivers/machine.h"
#include "orchestrator/launch/program.h"

/* On a busy host, an emulated kernel fails to time its own clock and then never boots. */
#define EMULATED_CLOCK "tsc_early_khz=2500000 "

static const char *in_runtime(struct sandbox *box, const char *path)
{
	return path_join(&box->arena, box->files->runtime.dir, path);
}

const char *qemu_quote(struct sandbox *box, const char *path)
{
	return text_replace(&box->arena, path, ",", ",,");
}

int qemu_boot(struct sandbox *box, const struct request *request, const char *const words[],
	      struct output *output, struct err *err)
{
	struct arena *arena = &box->arena;
	struct machine machine;
	struct strs all = { 0 };

	if (machine_prepare(box, request, &machine, err) < 0)
		return -1;
	json_put_text(box->settings, "accel", box->emulated ? "tcg" : "kvm");
	strs_add(arena, &box->env,
		 arena_printf(arena, "QEMU_MODULE_DIR=%s",
			      in_runtime(box, "usr/lib/x86_64-linux-gnu/qemu")));
	strs_add_all(
		arena, &all,
		WORDS("-no-user-config", "-nodefaults", "-no-reboot", "-nic", "none", "-display",
		      "none", "-serial", "stdio", "-accel", box->emulated ? "tcg" : "kvm", "-smp",
		      arena_printf(arena, "%d", machine.cpus), "-m",
		      arena_printf(arena, "%d", machine.memory_mib), "-L",
		      in_runtime(box, "usr/share/qemu"), "-L", in_runtime(box, "usr/share/seabios"),
		      "-kernel", machine.kernel, "-initrd", machine.initramfs, "-append",
		      box->emulated ? EMULATED_CLOCK "reboot=t " MACHINE_KERNEL_ARGS
				    : "reboot=t " MACHINE_KERNEL_ARGS));
	strs_add_all(arena, &all, words);
	strs_add_all(arena, &all, box->target->flags.at);
	return machine_run(box, all.at, output, err);
}

static int start(struct sandbox *box, struct err *err)
{
	const char *accel = box->target->accel ? box->target->accel : "auto";

	if (text_equal(accel, "kvm") && box->host->kvm_problem)
		return err_set(err, ERR_HOST, "KVM is unusable: %s; set 'accel: auto' to emulate",
			       box->host->kvm_problem);
	box->emulated = text_equal(accel, "tcg") || box->host->kvm_problem || box->is_retry;
	/* KVM that runs one instruction may still not run a kernel. */
	box->may_retry = !box->emulated && text_equal(accel, "auto");
	/* Some layers take root to set up. */
	box->as_root &= !box->emulated || box->hardening || box->hardening_left_out;
	return 0;
}

static int exec(struct sandbox *box, const struct request *request, struct output *output,
		struct err *err)
{
	struct strs words = { 0 };

	strs_add_all(&box->arena, &words, WORDS("-M", "microvm"));
	if (hardening_take(box, HARDENING_SECCOMP))
		strs_add_all(&box->arena, &words,
			     WORDS("-sandbox", "on,obsolete=deny,elevateprivileges=deny,spawn=deny,"
					       "resourcecontrol=deny"));
	if (box->target->cpu)
		strs_add_all(&box->arena, &words, WORDS("-cpu", box->target->cpu));
	return qemu_boot(box, request, words.at, output, err);
}

const struct driver driver_qemu = {
	.name = "qemu",
	.needs = { "qemu-system-x86_64", &format_cpio },
	.kernel = KERNEL_GUEST,
	.required = WORDS("runtime", "image", "kernel"),
	.optional = WORDS("accel", "cpu", "cpus", "memory_mib", "flags"),
	.start = start,
	.exec = exec,
};
