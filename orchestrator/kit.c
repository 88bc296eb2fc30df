#include "orchestrator/kit.h"

#include "images/boot.h"
#include "images/kernel.h"
#include "images/member.h"

static struct strs image_sources(const struct set *set, const struct target *target)
{
	return target->image ? set_recipe(set, target->image)->from : (struct strs){ 0 };
}

struct strs kit_sources(struct arena *arena, const struct set *set, const struct target *target)
{
	struct strs names = { 0 };

	strs_add_all(arena, &names, target->runtime.at);
	strs_add_all(arena, &names, image_sources(set, target).at);
	strs_add_all(arena, &names, WORDS(target->kernel));
	return names;
}

void kit_needs(struct arena *arena, const struct set *set, const struct target *target,
	       struct strs *names)
{
	struct strs own = kit_sources(arena, set, target);
	VEC_EACH(name, &own) {
		const char *stand_in = set_source(set, *name)->otherwise;

		strs_add_unique(arena, names, *name);
		if (stand_in)
			strs_add_unique(arena, names, stand_in);
	}
}

const char *kit_replaces(const struct outfitter *outfitter, const struct source *source)
{
	struct artifacts files = { 0 };
	struct err cause;

	if (!source->otherwise)
		return NULL;
	if (outfitter->replaced)
		return strs_has(outfitter->replaced, source->name)
			       ? "as in the run that this repeats"
			       : NULL;
	if (stock_take(outfitter->arena, &outfitter->stock, source->name, &files, &cause) == 0)
		return NULL;
	/* Trouble that may pass must not change what is measured, and wrong bytes never do. */
	if (cause.kind != ERR_ABSENT && !(cause.kind == ERR_HOST && outfitter->allows_stand_ins))
		return NULL;
	return text_replace(outfitter->arena, cause.text, outfitter->lab->dir, "$LAB");
}

static const struct pinned *pin_in_use(const struct outfitter *outfitter, const char *name)
{
	const struct source *source = set_source(outfitter->lock->set, name);

	return lock_artifact(outfitter->lock,
			     kit_replaces(outfitter, source) ? source->otherwise : name);
}

static const char *describe(const struct outfitter *outfitter, const char *const names[])
{
	struct arena *arena = outfitter->arena;
	struct strs words = { 0 };

	for (; names && *names; names++) {
		const struct pinned *pinned = pin_in_use(outfitter, *names);

		strs_add(arena, &words,
			 arena_printf(arena, "%s%s", pinned_describe(arena, pinned),
				      text_equal(pinned->source->name, *names) ? ""
									       : " (stand-in)"));
	}
	return words.len ? strs_join(arena, &words, " + ") : NULL;
}

static int take(const struct outfitter *outfitter, const char *const names[],
		struct artifacts *files, struct err *err)
{
	for (; names && *names; names++) {
		const struct pinned *pinned = pin_in_use(outfitter, *names);
		const struct source *source = pinned->source;
		struct artifact *last;

		if (stock_take(outfitter->arena, &outfitter->stock, source->name, files, err) < 0) {
			if (source->otherwise && err->kind == ERR_HOST && !outfitter->replaced)
				err_append(err, "try again, or add --stand-ins to use %s instead",
					   source->otherwise);
			return -1;
		}
		last = &files->at[files->len - 1];
		if (source->member && !pinned->substitute &&
		    member_take(outfitter->arena, outfitter->lab, source->member, last, err) < 0)
			return -1;
		if (source->program)
			last->name = source->program;
	}
	return 0;
}

static int equip_kernel(const struct outfitter *outfitter, const struct target *target,
			const struct kit_form *form, struct kit *kit, struct err *err)
{
	const struct lab *lab = outfitter->lab;
	struct arena *arena = outfitter->arena;
	struct artifacts files = { 0 };

	if (take(outfitter, WORDS(target->kernel), &files, err) < 0 ||
	    kernel_obtain(arena, lab, &files, &kit->kernel, err) < 0 ||
	    (form->elf_kernel && kernel_as_elf(arena, lab, &kit->kernel, err) < 0))
		return -1;
	if (form->format != &format_ext4)
		return 0;
	return kernel_initramfs(arena, lab, &files, &target->modules, &kit->probe, &kit->initramfs,
				err);
}

int kit_equip(const struct outfitter *outfitter, const struct target *target,
	      const struct kit_form *form, struct kit *kit, struct err *err)
{
	const struct set *set = outfitter->lock->set;
	struct strs from = image_sources(set, target);
	struct artifacts engine = { 0 }, layers = { 0 };

	*kit = (struct kit){ .probe = outfitter->probe,
			     .engine_pin = describe(outfitter, target->runtime.at),
			     .image_pin = describe(outfitter, from.at),
			     .kernel_pin = describe(outfitter, WORDS(target->kernel)) };
	if (take(outfitter, target->runtime.at, &engine, err) < 0 ||
	    (engine.len > 0 && runtime_obtain(outfitter->arena, outfitter->lab, form->program,
					      &engine, &kit->runtime, err) < 0) ||
	    (target->kernel && equip_kernel(outfitter, target, form, kit, err) < 0) ||
	    take(outfitter, from.at, &layers, err) < 0)
		return -1;
	if (!target->image)
		return 0;
	return boot_image(outfitter->arena, outfitter->lab, set_recipe(set, target->image), &layers,
			  &kit->probe, form->format, &kit->image, err);
}

struct kit_parts kit_parts(struct kit *kit)
{
	return (struct kit_parts){ { { "runtime", &kit->runtime.manifest },
				     { "image", &kit->image },
				     { "kernel", &kit->kernel },
				     { "initramfs", &kit->initramfs },
				     { "probe", &kit->probe } } };
}
