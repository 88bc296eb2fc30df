#include "orchestrator/live.h"

#include "base/date.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "pins/citation.h"

static void note_substitute(struct live *live, const char *name)
{
	const struct pinned *pinned = lock_artifact(live->lock, name);

	if (pinned->substitute)
		run_add_row(live->run, "run.add_substitution", value_text(name),
			    value_text("local file"), value_text(pinned->substitute),
			    value_text(arena_printf(&live->run->arena, "--use gave %s",
						    pinned->sha256.hex)));
}

/* Nothing stood in for a target that could not be equipped. */
static void note_substitutions(struct live *live, const struct subject *subject)
{
	struct strs names = kit_sources(&live->run->arena, live->plan->set, subject->target);

	VEC_EACH(name, &names) {
		const struct source *source = set_source(live->plan->set, *name);
		const char *why = subject->failure ? NULL : kit_replaces(&live->outfitter, source);

		if (why)
			run_add_row(live->run, "run.add_substitution", value_text(*name),
				    value_text("stand-in"), value_text(source->otherwise),
				    value_text(why));
		note_substitute(live, why ? source->otherwise : *name);
	}
}

static int stock_up(struct live *live, struct err *err)
{
	const struct plan *plan = live->plan;
	struct outfitter *outfitter = &live->outfitter;
	struct strs needed = { 0 };

	*outfitter = (struct outfitter){ &live->run->arena, live->lab, live->lock,
					 .allows_stand_ins = plan->stand_ins };
	if (plan->replay)
		outfitter->replaced = &plan->replay->replaced;
	VEC_EACH(planned, &plan->targets)
		kit_needs(outfitter->arena, plan->set, planned->target, &needed);
	if (plan_probe(plan, live->lab, &outfitter->probe, err) < 0 ||
	    stock_fetch(&outfitter->stock, live->lock, live->lab, &needed, err) < 0)
		return -1;
	*VEC_PUSH(outfitter->arena, &live->run->artifacts) = outfitter->probe;
	return 0;
}

static int check_citations(struct live *live, const struct target *target, struct err *err)
{
	struct citation_checks checks = { 0 };

	if (citations_check(&live->run->arena, live->lab, live->plan->set, target, &checks, err) <
	    0)
		return -1;
	VEC_EACH(check, &checks)
		run_add_row(live->run, "run.add_citation", value_text(target->name),
			    value_text(check->citation->setting), value_text(target->commit),
			    value_text(check->citation->path), value_text(check->state),
			    value_text(check->reason));
	return 0;
}

static void give_up(struct subject *subject, const struct err *cause)
{
	subject->failure =
		text_replace(&subject->run->arena, cause->text, subject->lab->dir, "$LAB");
}

static void note_setup(struct live *live, const struct subject *subject)
{
	const struct target *target = subject->target;
	const struct kit *kit = &subject->kit;
	bool in_vm = plan_uses_vm(live->plan, target); /* where it has root, whoever runs pinlab */

	run_add_row(live->run, "run.add_setup", value_text(target->name),
		    value_text(subject->driver == &driver_none ? "control"
			       : target->measures	       ? target->measures
							       : "engine"),
		    value_text(in_vm ? "lab VM" : "host"), value_text(kit->engine_pin),
		    value_text(kit->image_pin),
		    value_text(kit->kernel_pin				? kit->kernel_pin
			       : subject->driver->kernel == KERNEL_HOST ? "the host's"
									: "the engine's own"),
		    value_maybe(!subject->failure, !in_vm && driver_is_rootless(subject->driver)));
}

static int equip(struct live *live, struct subject *subject, struct err *err)
{
	const struct target *target = subject->target;
	const struct kit *kit = &subject->kit;

	if (check_citations(live, target, err) < 0)
		return -1;
	if (kit_equip(&live->outfitter, target, &subject->driver->form, &subject->kit, err) < 0)
		give_up(subject, err);
	else if (subject->driver == &driver_command && !kit->runtime.dir &&
		 plan_uses_vm(live->plan, target))
		subject->failure =
			"its client is this host's, and the lab VM does not have it; pin it as "
			"the 'runtime', or run it here with --allow-privileged";
	note_substitutions(live, subject);
	note_setup(live, subject);
	return interrupt_check(err);
}

int live_apply(const struct plan *plan, struct subject *subject, struct err *err)
{
	int64_t began = date_ticks();
	bool any = false;

	VEC_EACH(step, &plan->passes) {
		bool measured = false;

		if (step->pass->measure && pass_apply(step->pass, subject, &measured, err) < 0)
			return -1;
		any |= measured;
	}
	log_step(subject->lab->settings, "measure", "%s %s %.1f s", subject->target->name,
		 any ? "in" : "failed after", (double)(date_ticks() - began) / 1000);
	return 0;
}

/* If only some were sent there for being privileged, the others' findings still stand. */
static int measure_in_vm(struct live *live, struct subjects *subjects, struct err *err)
{
	struct err cause;

	live->vm = (struct vm){ live->plan, live->lab, live->run };
	if (subjects->len == 0 || vm_measure(&live->vm, live->host, subjects, err) == 0)
		return 0;
	if (live->plan->vm || err->kind == ERR_INTERRUPTED)
		return -1;
	cause = *err;
	err_append(&cause, "a privileged target runs there, unless --allow-privileged is given");
	VEC_EACH(subject, subjects) {
		give_up(subject, &cause);
		if (live_apply(live->plan, subject, err) < 0)
			return -1;
	}
	return 0;
}

int live_measure(struct live *live, struct err *err)
{
	struct subjects for_vm = { 0 };

	if (!plan_launches(live->plan))
		return 0;
	if (stock_up(live, err) < 0)
		return -1;
	VEC_EACH(planned, &live->plan->targets) {
		struct subject subject = { live->lab, live->host, live->run, planned->target,
					   planned->driver };

		if (equip(live, &subject, err) < 0)
			return -1;
		if (!subject.failure && plan_uses_vm(live->plan, subject.target))
			*VEC_PUSH(&live->run->arena, &for_vm) = subject;
		else if (live_apply(live->plan, &subject, err) < 0)
			return -1;
	}
	return measure_in_vm(live, &for_vm, err);
}

static bool was_measured(const struct run *run, const struct target *target)
{
	VEC_EACH(finding, &run->findings) {
		if (text_equal(finding->target, target->name) &&
		    !text_equal(finding->outcome, "unmeasured"))
			return true;
	}
	return false;
}

bool live_is_empty(const struct live *live)
{
	bool has_sandboxes = false, control_measured = false;

	VEC_EACH(planned, &live->plan->targets) {
		bool is_control = planned->driver == &driver_none;

		if (was_measured(live->run, planned->target)) {
			if (!is_control)
				return false;
			control_measured = true;
		}
		has_sandboxes |= !is_control;
	}
	return plan_launches(live->plan) && (has_sandboxes || !control_measured);
}

void live_free(struct live *live)
{
	vm_free(&live->vm);
	stock_free(&live->outfitter.stock);
}
