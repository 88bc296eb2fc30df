/* pinlab import */
#include "ledger/import.h"

#include <inttypes.h>

#include "base/log.h"
#include "orchestrator/cli/command.h"
#include "orchestrator/plan/rules.h"
#include "orchestrator/verify/rejudge.h"

int call_import(struct call *call, struct bundle *bundle, const char *path, struct import *import,
		struct err *err)
{
	AUTO(rejudge_free) struct rejudge rejudge = { 0 };

	*import = (struct import){ call_value(call, "label"), rejudge_record_pins, rejudge_run,
				   &rejudge };
	if (import_bundle(&call->lab, bundle, import, err) == 0)
		return 0;
	if (err->kind == ERR_INTEGRITY)
		err_blame_input(err);
	return err_wrap(err, "%s", path);
}

static void print_rules(struct call *call, const struct rows *header, const struct import *import)
{
	const char *notice = rules_notice(&call->arena, header);

	if (notice)
		buf_printf(&call->out, "It is %s.\n", notice);
	VEC_EACH(difference, &import->differences)
		buf_printf(&call->out, "  %s\n", text_printable(&call->arena, *difference));
}

static int run(struct call *call, struct err *err)
{
	AUTO(bundle_free) struct bundle bundle = { 0 };
	const struct public_key *key = &bundle.run.header.signature.key;
	const char *path = call->operands.at[0];
	const struct rows *header;
	struct import import;
	bool is_trusted;

	if (call_open_lab(call, LAB_WRITE, err) < 0 ||
	    bundle_open(&bundle, &call->lab, path, err) < 0 ||
	    call_import(call, &bundle, path, &import, err) < 0)
		return -1;
	if (call_has(call, "trust") && (key_trust(&call->lab, key, err) < 0 ||
					key_trust(&call->lab, &bundle.exporter, err) < 0))
		return -1;
	if (!import.is_new && call_has(call, "label"))
		log_warning("the run was sealed when it first came, so its label stays as it is");
	is_trusted =
		key_is_trusted(&call->lab, key) && key_is_trusted(&call->lab, &bundle.exporter);
	header = tables_get(&bundle.run.tables, "run");
	if (call_has(call, "json"))
		return call_print_json(
			call, json_pack("{sI sb so ss ss sb sb so so}", "run",
					(json_int_t)import.run, "new", import.is_new, "host",
					json_text(rows_text(header, header->at, "host")), "key",
					key->hex, "exporter", bundle.exporter.hex, "trusted",
					is_trusted, "judged_again", rules_are_current(header),
					"notice", json_text(rules_notice(&call->arena, header)),
					"differences", json_texts(&import.differences)));
	buf_printf(&call->out, "%s run %" PRId64 ", made on %s\nSigned by %s\n",
		   import.is_new ? "Imported as" : "Already here as", import.run,
		   text_printable(&call->arena, rows_text(header, header->at, "host")), key->hex);
	if (!text_equal(key->hex, bundle.exporter.hex))
		buf_printf(&call->out, "Passed on by %s\n", bundle.exporter.hex);
	buf_puts(&call->out,
		 is_trusted ? "This lab trusts that.\n"
			    : "This lab does not trust that: if you do, import it with --trust.\n");
	print_rules(call, header, &import);
	call_suggest(call, "report %" PRId64, import.run);
	call_suggest(call, "reproduce %" PRId64 "%s", import.run, is_trusted ? "" : " --host vm");
	return 0;
}

static const struct option options[] = {
	{ "trust", OPTION_FLAG, NULL, "from now on, let bundles with its keys run programs here" },
	{ "label", OPTION_VALUE, "NAME", "your name for where it came from, kept in runs.label" },
	{ 0 },
};

const struct command command_import = {
	.name = "import",
	.operands = "FILE",
	.least = 1,
	.most = 1,
	.summary = "verify a bundle, and add its run to this lab",
	.description =
		"Verifies every byte of a bundle and that its findings follow from its evidence, "
		"then\n"
		"adds the run with its maker's host and signature. A run made under other rules "
		"is\n"
		"marked as not judged again. It runs nothing. A second import adds only the files\n"
		"that the store lacks.",
	.options = options,
	.examples = WORDS("import run.tar", "import run.tar --trust --label rack-3"),
	.run = run,
};
