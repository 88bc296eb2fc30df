/* pinlab run, and pinlab up: the same path, with every choice already made. */
#include <inttypes.h>

#include "base/file.h"
#include "base/log.h"
#include "orchestrator/cli/command.h"
#include "orchestrator/report/json.h"
#include "orchestrator/report/lag.h"
#include "orchestrator/report/summary.h"
#include "orchestrator/run/measure.h"
#include "orchestrator/verdicts/qualify.h"

static int print_run(struct call *call, const struct plan *plan, int64_t run, struct err *err)
{
	const char *report = call_save_report(call, run, false, NULL, err);

	if (!report)
		return -1;
	log_step(&call->settings, "report", "%s", report);
	if (call_has(call, "json"))
		return run_json(&call->lab, run, &call->out, err);
	if (plan->targets.len > 0) {
		const char *last = plan->targets.at[plan->targets.len - 1].target->name;

		call_suggest(call, "report %" PRId64, run);
		call_suggest(call, "why %s:%s", last, qualify_questions(&call->arena).at[0]);
		if (summary_text(&call->lab, plan, run, call_has(call, "verbose"), &call->out,
				 err) < 0)
			return -1;
	}
	if (plan->set->products.len == 0) {
		call_suggest(call, "lag study");
		return 0;
	}
	call_suggest(call, "sql --list");
	buf_puts(&call->out, call->out.len ? "\n" : "");
	return lag_text(&call->lab, run, &call->out, err);
}

static int run(struct call *call, struct err *err)
{
	struct strs targets = call_values(call, "target"), chosen = call_values(call, "pass");
	const char *name = call->operands.len ? call->operands.at[0] : "local";
	AUTO(set_free) struct set set = { 0 };
	struct measurement measurement;
	struct plan plan;

	if (set_load(&set, name, &call->settings, err) < 0 ||
	    plan_make(&call->arena, &set, &targets, &chosen, &plan, err) < 0 ||
	    call_place(call, &plan, err) < 0)
		return -1;
	plan.update.uses = call_each(call, "use");
	plan.renews_vm = call_has(call, "update-vm");
	plan.stand_ins = call_has(call, "stand-ins");
	if (plan.targets.len + set.products.len == 0)
		return node_fail(set.root, err,
				 "the set has nothing to measure; add targets or products");
	if (call_open_lab(call, LAB_WRITE, err) < 0 ||
	    measure(&plan, &call->lab, call->command->name, &measurement, err) < 0 ||
	    print_run(call, &plan, measurement.run, err) < 0)
		return -1;
	if (measurement.is_empty)
		return err_set(err, ERR_HOST,
			       "no sandbox could be measured; run %" PRId64 " has the reasons",
			       measurement.run);
	return 0;
}

#define UP_OPTIONS                                                                               \
	PLACE_OPTIONS,                                                                           \
		{ "verbose", OPTION_FLAG, NULL,                                                  \
		  "print a grid of every probe, and why any is unmeasured" },                    \
		{ "update-vm", OPTION_FLAG, NULL, "resolve the lab VM's packages anew" },        \
		{ "stand-ins", OPTION_FLAG, NULL,                                                \
		  "use an artifact's stand-in if its server fails" },                            \
	{                                                                                        \
		"use", OPTION_VALUE, "NAME=PATH", "put a local file in the place of an artifact" \
	}

static const struct option up_options[] = { UP_OPTIONS, { 0 } };

const struct command command_up = {
	.name = "up",
	.operands = "[SET]",
	.most = 1,
	.summary = "bring the lab up: lock, fetch, build, measure and report",
	.description =
		"Records the host, locks SET, fetches it, builds its images and measures every\n"
		"target, as one run. SET is a shipped name or a YAML file; 'local' by default.\n"
		"A target that cannot start is unmeasured, with the reason, and the rest go on.",
	.options = up_options,
	.examples = WORDS("up", "up --host vm", "up study --use firecracker=./firecracker",
			  "up my-set.yaml --lab /srv/lab --json"),
	.run = run,
};

static const struct option options[] = {
	{ "target", OPTION_VALUE, "NAME", "measure only this target; may be repeated" },
	{ "pass", OPTION_VALUE, "AXIS", "make only this pass; may be repeated" },
	UP_OPTIONS,
	{ 0 },
};

const struct command command_run = {
	.name = "run",
	.operands = "SET",
	.least = 1,
	.most = 1,
	.summary = "measure chosen targets and axes, and seal a run",
	.description =
		"Measures the targets of SET and seals the run. It locks and fetches whatever the\n"
		"chosen targets still lack.",
	.options = options,
	.examples = WORDS("run local", "run local --target runc --target runsc --pass leakage"),
	.run = run,
};
