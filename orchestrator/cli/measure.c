/* pinlab measure: a run of one wrapper, made from its command line, and judged for CI. */
#include "orchestrator/run/measure.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/privilege.h"
#include "orchestrator/cli/command.h"
#include "orchestrator/drivers/wrapper.h"
#include "orchestrator/report/boundary.h"
#include "orchestrator/report/summary.h"
#include "orchestrator/verdicts/allowance.h"
#include "pins/set/field.h"
#include "pins/set/line.h"

/* Two slips of a shell's user get their own advice, which repeats no value. */
static int check_program(struct arena *arena, const char *word, struct err *err)
{
	int len = (int)strcspn(word, "= ");

	if (text_equal(word, "{probe}") || wrapper_locate(arena, word, err))
		return 0;
	if (!word[len] || file_exists(word))
		return -1;
	if (word[len] == '=')
		return err_set(
			err, ERR_INPUT,
			"there is no program %.*s=...; to set a variable, start the line with env",
			len, word);
	return err_set(err, ERR_INPUT,
		       "there is no program '%.*s ...'; check its name, and put no quotes around "
		       "the whole line",
		       len, word);
}

static int read_line(struct call *call, struct line *line, struct err *err)
{
	*line = (struct line){ call->operands, call_value(call, "name"),
			       .as_root = call_has(call, "as-root") };
	if (line->name && !field_is_name(line->name))
		return err_set(err, ERR_INPUT, "--name: '%s' is " FIELD_BAD_NAME, line->name);
	if (line->as_root && !privilege_available())
		return err_set(err, ERR_INPUT, "--as-root needs root; run pinlab under sudo");
	if (allowances_resolve(&call->arena, call_each(call, "allow"), &call->settings,
			       &line->allow, err) < 0)
		return -1;
	return check_program(&call->arena, line->words.at[0], err);
}

/* A command line names no engine's release, which is all that an offline axis looks at. */
static struct strs chosen_axes(struct call *call)
{
	struct strs names = call_values(call, "pass");

	if (names.len > 0)
		return names;
	AXES_EACH(axis) {
		if (!axis_is_offline(*axis))
			strs_add(&call->arena, &names, (*axis)->name);
	}
	return names;
}

static int open_lab(struct call *call, const struct line *line, struct err *err)
{
	const char *program = line_program(&line->words);

	if (file_is_regular(program))
		strs_add(&call->arena, &call->outputs.inputs, program);
	if (call_open_lab(call, LAB_WRITE, err) < 0)
		return -1;
	if (privilege_is_kept() && !line->as_root)
		return err_set(
			err, ERR_INPUT,
			"in a lab of root's the wrapper would run as root; choose a --lab that the "
			"invoking user can write to, or add --as-root");
	return 0;
}

static int print(struct call *call, const struct measured *measured, struct err *err)
{
	bool is_verbose = call_has(call, "verbose");

	if (call_has(call, "json"))
		return call_print_json(call, measured_json(measured, err));
	if (measured->is_empty)
		return 0;
	if (is_verbose) {
		if (summary_text(measured->lab, measured->plan, measured->run, true, &call->out,
				 err) < 0)
			return -1;
		buf_puts(&call->out, "\n");
	}
	call_suggest(call, "report %" PRId64, measured->run);
	return measured_text(measured, is_verbose, &call->out, err);
}

static int conclude(struct arena *arena, const struct measured *measured, struct err *err)
{
	const struct containment *gate = measured->gate;

	if (measured->is_empty)
		return err_set(err, ERR_HOST, "nothing could be measured: %s",
			       gate->breaches.len > 0 ? gate->breaches.at->reason
						      : "the report has the reasons");
	if (!gate->is_judged)
		return err_set(err, ERR_DIFFERS, "the gate was not judged; add --pass boundary");
	if (containment_passes(gate))
		return 0;
	return err_set(err, ERR_DIFFERS, "%s; do as each says, or accept it with --allow",
		       containment_describe(arena, gate));
}

static int run(struct call *call, struct err *err)
{
	const char *sarif = call_value(call, "sarif"), *report;
	struct strs all = { 0 }, axis_names = chosen_axes(call);
	AUTO(containment_free) struct containment gate = { 0 };
	AUTO(set_free) struct set set = { 0 };
	struct measurement made;
	struct measured measured;
	struct line line;
	struct plan plan;

	if (read_line(call, &line, err) < 0 || set_load_line(&set, &line, err) < 0 ||
	    plan_make(&call->arena, &set, &all, &axis_names, &plan, err) < 0)
		return -1;
	if (open_lab(call, &line, err) < 0 ||
	    measure(&plan, &call->lab, "measure", &made, err) < 0 ||
	    containment_judge(&gate, &call->lab, made.run, set.targets.at->name, err) < 0 ||
	    !(report = call_save_report(call, made.run, false, NULL, err)))
		return -1;
	log_step(&call->settings, "report", "%s", report);
	VEC_EACH(allowance, &gate.idle_allowances)
		log_warning("--allow %s matches nothing that is open", *allowance);
	measured = (struct measured){ &call->lab, &plan, &gate, made.run, made.is_empty };
	if (print(call, &measured, err) < 0 ||
	    (sarif && measured_save_sarif(&measured, sarif, err) < 0))
		return -1;
	return conclude(&call->arena, &measured, err);
}

static const struct option options[] = {
	{ "name", OPTION_VALUE, "NAME", "what to call the target; else the wrapper's name" },
	{ "pass", OPTION_VALUE, "AXIS", "make only this pass; may be repeated" },
	{ "allow", OPTION_VALUE, "PROBE[=PATH]",
	  "accept a boundary, or one path; may be repeated" },
	{ "as-root", OPTION_FLAG, NULL, "under sudo, run the wrapper as root" },
	SARIF_OPTION,
	{ "verbose", OPTION_FLAG, NULL, "print every probe, path and reason" },
	{ 0 },
};

const struct command command_measure = {
	.name = "measure",
	.operands = "-- WRAPPER [ARG]...",
	.least = 1,
	.most = SIZE_MAX,
	.takes_line = true,
	.summary = "find what a sandbox hands to its guest, and how to close it",
	.description =
		"Runs a probe inside WRAPPER, as you, with your directory and environment. The\n"
		"probe's path goes where {probe} stands, or else at the end. It records a run, "
		"and\n"
		"exits 1 if a boundary is open or cannot be judged, unless --allow accepts it.",
	.options = options,
	.examples = WORDS("measure -- bwrap --ro-bind / / --unshare-all --new-session --clearenv",
			  "measure -- podman run --rm -i -v {probe}:/probe:ro debian /probe",
			  "measure --allow host_write=. --sarif sandbox.sarif -- ./sandbox.sh"),
	.run = run,
};
