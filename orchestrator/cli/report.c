/* pinlab report */
#include "orchestrator/report/report.h"

#include "base/draft.h"
#include "orchestrator/cli/command.h"

static const char *save(struct call *call, const int64_t runs[], size_t count, bool as_markdown,
			const char *path, struct err *err)
{
	AUTO(buf_free) struct buf text = { 0 };

	if (!path)
		path = lab_report_path(&call->arena, &call->lab,
				       as_markdown ? "report.md" : "report.html", err);
	if (!path || report_write(&call->lab, runs, count, as_markdown, &text, err) < 0 ||
	    draft_save(path, text.data, text.len, err) < 0)
		return NULL;
	return path;
}

const char *call_save_report(struct call *call, int64_t run, bool as_markdown, const char *path,
			     struct err *err)
{
	return save(call, &run, 1, as_markdown, path, err);
}

static json_t *describe(const int64_t runs[], size_t count, const char *path)
{
	json_t *numbers = json_array();

	for (size_t i = 0; i < count; i++)
		json_push(numbers, json_integer(runs[i]));
	return json_pack("{sI so so}", "run", (json_int_t)runs[0], "file", json_text(path), "runs",
			 numbers);
}

/* A run that is named twice is listed once. */
static int find_runs(struct call *call, int64_t runs[], size_t *count, struct err *err)
{
	*count = 0;
	VEC_EACH(name, &call->operands) {
		size_t first = 0;

		if (call_find_run(call, *name, &runs[*count], err) < 0)
			return -1;
		while (runs[first] != runs[*count])
			first++;
		*count += first == *count;
	}
	return 0;
}

static int run(struct call *call, struct err *err)
{
	const char *path = call_value(call, "output");
	bool as_markdown = call_has(call, "markdown") || (path && text_ends_with(path, ".md"));
	int64_t *runs;
	size_t count;

	if (call->operands.len == 0)
		strs_add(&call->arena, &call->operands, "latest");
	runs = arena_alloc(&call->arena, call->operands.len * sizeof *runs);
	call->outputs.is_report = true;
	if (call_open_lab(call, LAB_READ, err) < 0 || find_runs(call, runs, &count, err) < 0)
		return -1;
	if (text_equal(path, "-") && call_has(call, "json"))
		return err_set(err, ERR_INPUT,
			       "a report is HTML or Markdown; with --json, give -o a file");
	if (text_equal(path, "-"))
		return report_write(&call->lab, runs, count, as_markdown, &call->out, err);
	if (!(path = save(call, runs, count, as_markdown, path, err)))
		return -1;
	if (call_has(call, "json"))
		return call_print_json(call, describe(runs, count, path));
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
	.operands = "[RUN]...",
	.most = SIZE_MAX,
	.summary = "write a report on runs as one HTML or Markdown file",
	.description = "Writes what RUN found, what to do about it, and the evidence. RUN is a "
		       "number, or\n"
		       "'latest' by default; several are set side by side. The file needs nothing "
		       "else, and\n"
		       "the same runs give the same bytes.",
	.options = options,
	.examples = WORDS("report", "report 1 2 -o both.html", "report --markdown -o -"),
	.run = run,
};
