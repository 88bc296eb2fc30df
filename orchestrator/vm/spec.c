/* Choosing the lab VM's spec, and building it. */
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "orchestrator/drivers/drivers.h"
#include "orchestrator/vm/internal.h"

static const struct launch_needs needs = { "qemu-system-x86_64", &format_ext4 };

static int check_shape(const struct set *spec, struct err *err)
{
	const struct target *target = spec->targets.at;

	if (spec->targets.len == 1 && text_equal(target->driver, driver_qemu.name) &&
	    target->runtime.len > 0 && target->kernel && target->image)
		return 0;
	return node_fail(spec->root, err,
			 "a host recipe has one target, with the driver qemu, a runtime, a kernel "
			 "and an image; see docs/hosts.md");
}

static int load(struct set *spec, const char *name_or_path, const struct settings *settings,
		struct err *err)
{
	return set_load_from(spec, SHIPPED_HOSTS, name_or_path, settings, err) < 0
		       ? -1
		       : check_shape(spec, err);
}

int vm_check_spec(const char *name_or_path, const struct settings *settings, struct err *err)
{
	AUTO(set_free) struct set spec = { 0 };

	if (!name_or_path[0] || load(&spec, name_or_path, settings, err) == 0)
		return 0;
	return err_wrap(err, "--host");
}

/* The shipped ones, with that of this host's own distribution first. */
static struct strs candidates(struct arena *arena, const struct plan *plan)
{
	const char *own = text_replace(
		arena, host_distribution(arena, file_peek(arena, "/etc/os-release")), " ", "-");
	struct strs shipped = set_shipped_names(arena, SHIPPED_HOSTS), names = { 0 };

	if (plan->vm && plan->vm[0]) {
		strs_add(arena, &names, plan->vm);
		return names;
	}
	if (strs_has(&shipped, own))
		strs_add(arena, &names, own);
	VEC_EACH(name, &shipped)
		strs_add_unique(arena, &names, *name);
	return names;
}

/* Fails with ERR_ABSENT only if nothing else is wrong. */
static int lock_spec(struct vm *vm, const char *name, struct err *err)
{
	const struct pinned *failed = NULL;

	lock_free(&vm->lock);
	set_free(&vm->spec);
	vm->lock = (struct lock){ 0 };
	vm->spec = (struct set){ 0 };
	if (load(&vm->spec, name, vm->lab->settings, err) < 0 ||
	    lock_obtain(&vm->lock, &vm->spec, vm->lab,
			&(struct lock_update){ .all = vm->plan->renews_vm }, err) < 0)
		return -1;
	VEC_EACH(pinned, &vm->lock.inputs) {
		if (pinned->unresolved && (!failed || pinned_failure_kind(failed) == ERR_ABSENT))
			failed = pinned;
	}
	return failed ? err_set(err, pinned_failure_kind(failed),
				"cannot resolve the packages of %s: %s", name, failed->unresolved)
		      : 0;
}

static int choose(struct vm *vm, struct err *err)
{
	const struct replay *replay = vm->plan->replay;
	struct strs names = candidates(&vm->run->arena, vm->plan);
	struct err failure;

	if (replay && replay->vm.hex[0] && !(vm->plan->vm && vm->plan->vm[0]))
		return lock_open(&vm->lock, &vm->spec, vm->lab, &replay->vm, err) < 0
			       ? -1
			       : check_shape(&vm->spec, err);
	VEC_EACH(name, &names) {
		if (lock_spec(vm, *name, &failure) == 0)
			return 0;
		if (name == names.at || failure.kind != ERR_ABSENT)
			*err = failure;
		/* Trouble that may pass is no reason to measure on another distribution. */
		if (failure.kind != ERR_ABSENT)
			break;
	}
	return -1;
}

int vm_prepare(struct vm *vm, struct target_run *machine, struct err *err)
{
	struct launch_builder *builder = &vm->builder;
	struct strs needed = { 0 };

	*builder = (struct launch_builder){ &vm->run->arena, vm->lab, &vm->lock };
	if (choose(vm, err) < 0 || plan_probe(vm->plan, vm->lab, &builder->probe, err) < 0)
		return -1;
	machine->target = vm->spec.targets.at;
	target_inputs_with_stand_ins(builder->arena, &vm->spec, machine->target, &needed);
	if (locked_files_fetch(&builder->locked, &vm->lock, vm->lab, &needed, err) < 0)
		return -1;
	return launch_files_prepare(builder, machine->target, &needs, &machine->files, err);
}

void vm_free(struct vm *vm)
{
	locked_files_free(&vm->builder.locked);
	lock_free(&vm->lock);
	set_free(&vm->spec);
}
