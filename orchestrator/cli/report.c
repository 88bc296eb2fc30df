/* pinlab report */
#include "orchestrator/report/report.h"

#include "base/draft.h"
#include "orchestrator/cli/command.h"

const char *call_save_report(struct call *call, int64_t run, bool as_markdown, const char *path,
			     struct err *err)
{
	AUTO(buf_free) struct buf text = { 0 };

	if (!path)
		path = lab_report_path(&call->arena, &call->lab,
				       as_markdown ? "report.md" : "report.html", err);
	if (!path || report_write(&call->lab, run, as_markdown, &text, err) < 0 ||
	    draft_save(path, text.data, text.len, err) < 0)
		return NULL;
	return path;
}

static int run(struct call *call, struct err *err)
{
	const char *path = call_value(call, "output");
	bool as_markdown = call_has(call, "markdown") || (path && text_ends_with(path, ".md"));
	int64_t number;

	call->outputs.is_report = true;
	if (call_open_lab(call, LAB_READ, err) < 0 ||
	    call_find_run(call, call->operands.len ? call->operands.at[0] : "latest", &number,
			  err) < 0)
		return -1;
	if (text_equal(path, "-") && call_has(call, "json"))
		return err_set(err, ERR_INPUT,
			       "a report is HTML or Markdown; with --json, give -o a file");
	if (text_equal(path, "-"))
		return report_write(&call->lab, number, as_markdown, &call->out, err);
	if (!(path = call_save_report(call, number, as_markdown, path, err)))
		return -1;
	if (call_has(call, "json"))
		return call_print_json(call, json_pack("{sI so}", "run", (json_int_t)number, "file",
						       json_text(path)));
	buf_printf(&call->out, "%s\n", text_printable(&call->arena, path));
	return 0;
}

static const struct option options[] = {
	{ "output", OPTION_VALUE, "FILE", "where to write it, or - for stdout; else in the lab",
	  'o', .is_output = true },
	{ "markdown", OPTION_FLAG, NULL, "write Markdown, not HTML" },
	{ 0 },
};

const struct command command_report = {
	.name = "report",
	.operands = "[RUN]",
	.most = 1,
	.summary = "write a run's report as one HTML or Markdown file",
	.description =
		"Writes the matrix, timelines, grids and evidence of RUN: a number, or 'latest' "
		"by\n"
		"default. The file needs nothing else, and the same run gives the same bytes.",
	.options = options,
	.examples = WORDS("report", "report 1 -o local.html", "report --markdown -o -"),
	.run = run,
};
