#include "orchestrator/plan/plan.h"

#include "base/date.h"
#include "base/log.h"
#include "images/assemble/boot.h"
#include "orchestrator/drivers/drivers.h"
#include "orchestrator/plan/survey.h"

int plan_load_set(struct set *set, const char *name_or_path, const struct settings *settings,
		  struct err *err)
{
	if (set_load(set, name_or_path, settings, err) < 0)
		return -1;
	VEC_EACH(target, &set->targets) {
		if (!driver_of(&set->arena, target, err))
			return -1;
	}
	return 0;
}

static int check_known(struct arena *arena, const char *what, const struct strs *names,
		       const struct strs *known, struct err *err)
{
	VEC_EACH(name, names) {
		if (!strs_has(known, *name))
			return err_set(err, ERR_INPUT, "unknown %s '%s'; %s", what, *name,
				       text_suggest(arena, *name, known->at));
	}
	return 0;
}

int plan_make(struct arena *arena, const struct set *set, const struct strs *target_names,
	      const struct strs *axis_names, struct plan *plan, struct err *err)
{
	struct strs targets = { 0 }, known = { 0 };

	*plan = (struct plan){ set };
	VEC_EACH(target, &set->targets) {
		const struct driver *driver = driver_of(arena, target, err);

		if (!driver)
			return -1;
		strs_add(arena, &targets, target->name);
		if (target_names->len == 0 || strs_has(target_names, target->name))
			*VEC_PUSH(arena, &plan->targets) =
				(struct planned_target){ target, driver };
	}
	AXES_EACH(axis) {
		strs_add(arena, &known, (*axis)->name);
		if (axis_names->len == 0 || strs_has(axis_names, (*axis)->name))
			VEC_PUSH(arena, &plan->axes)->axis = *axis;
	}
	if (check_known(arena, "target", target_names, &targets, err) < 0)
		return -1;
	return check_known(arena, "pass", axis_names, &known, err);
}

/* A lock sorts the keys of its set. */
static void keep_order(struct plan *plan, const struct strs *target_names)
{
	size_t placed = 0;

	VEC_EACH(name, target_names) {
		for (size_t i = placed; i < plan->targets.len; i++) {
			struct planned_target planned = plan->targets.at[i];

			if (!text_equal(planned.target->name, *name))
				continue;
			plan->targets.at[i] = plan->targets.at[placed];
			plan->targets.at[placed++] = planned;
			break;
		}
	}
	plan->targets.len = placed;
}

int plan_recall(struct arena *arena, const struct set *set, const char *targets,
		const char *axis_list, struct plan *plan, struct err *err)
{
	struct strs target_names = text_split(arena, targets, " ");
	struct strs axis_names = text_split(arena, axis_list, " ");

	if (plan_make(arena, set, &target_names, &axis_names, plan, err) < 0)
		return -1;
	keep_order(plan, &target_names);
	return 0;
}

bool plan_launches(const struct plan *plan)
{
	VEC_EACH(planned, &plan->axes) {
		if (!axis_is_offline(planned->axis))
			return plan->targets.len > 0;
	}
	return false;
}

bool plan_uses_vm(const struct plan *plan, const struct target *target)
{
	return plan->vm || (target->privileged && !plan->allows_privileged);
}

int plan_probe(const struct plan *plan, const struct lab *lab, struct artifact *probe,
	       struct err *err)
{
	AUTO(buf_free) struct buf bytes = { 0 };

	if (!plan->replay || !plan->replay->probe.hex[0])
		return boot_probe(lab, probe, err);
	if (store_read(lab, &plan->replay->probe, &bytes, err) < 0)
		return err_wrap(err, "the recorded probe");
	*probe = (struct artifact){ plan->replay->probe, bytes.len, "probe", "probe" };
	return 0;
}

int plan_apply(const struct plan *plan, struct target_run *target_run, struct err *err)
{
	int64_t began = date_ticks();
	bool any = false;

	if (target_run->driver->needs_survey && survey_target(target_run, err) < 0)
		return -1;
	VEC_EACH(planned, &plan->axes) {
		if (!axis_is_offline(planned->axis) &&
		    axis_measure(planned->axis, target_run, &any, err) < 0)
			return -1;
	}
	log_step(target_run->lab->settings, "measure", "%s %s %.1f s", target_run->target->name,
		 any ? "in" : "failed after", (double)(date_ticks() - began) / 1000);
	return 0;
}
