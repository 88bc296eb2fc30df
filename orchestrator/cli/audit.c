/* pinlab audit */
#include <inttypes.h>

#include "orchestrator/cli/command.h"
#include "orchestrator/verify/rejudge.h"

enum {
	SHORTEST_HEAD = 32 /* a forger could search for a seal that starts like a shorter one */
};

static int read_options(struct call *call, struct audit *audit, struct err *err)
{
	struct strs keys = call_each(call, "key");

	VEC_EACH(name, &keys) {
		if (key_load(*name, VEC_PUSH(&audit->arena, &audit->keys), err) < 0)
			return err_wrap(err, "--key");
	}
	audit->head = call_value(call, "head");
	if (audit->head && !text_is_hex(audit->head, SHORTEST_HEAD, DIGEST_HEX_LEN))
		return err_set(err, ERR_INPUT,
			       "--head takes a seal, or at least its first %d hex digits; 'pinlab "
			       "audit' prints the last one",
			       SHORTEST_HEAD);
	return 0;
}

static void print_json(struct call *call, const struct audit *audit)
{
	json_t *keys = json_array(), *older = json_array();

	VEC_EACH(signer, &audit->signers)
		json_push(keys, json_pack("{ss sI}", "key", signer->key.hex, "entries",
					  (json_int_t)signer->entries));
	VEC_EACH(number, &audit->not_judged_again)
		json_push(older, json_integer(*number));
	call_print_json(call,
			json_pack("{sb sI sI sI sI so so so so so}", "ok", audit->problems.len == 0,
				  "entries", (json_int_t)audit->entries, "runs",
				  (json_int_t)audit->runs, "files", (json_int_t)audit->files,
				  "bytes", (json_int_t)audit->bytes, "head",
				  json_text(digest_or_null(&audit->last_seal)), "keys", keys,
				  "problems", json_texts(&audit->problems), "notes",
				  json_texts(&audit->notes), "not_judged_again", older));
}

static void print_text(struct call *call, const struct audit *audit)
{
	struct buf *out = &call->out;

	VEC_EACH(problem, &audit->problems)
		buf_printf(out, "FAILED  %s\n", text_printable(&call->arena, *problem));
	VEC_EACH(note, &audit->notes)
		buf_printf(out, "note    %s\n", text_printable(&call->arena, *note));
	if (audit->problems.len > 0)
		return;
	buf_printf(out,
		   "ok      entries: %" PRId64 ", runs: %" PRId64 ", files: %" PRId64 " (%s)\n",
		   audit->entries, audit->runs, audit->files,
		   text_size(&call->arena, (uint64_t)audit->bytes));
	if (audit->entries == 0)
		return;
	buf_printf(out, "head    %s\n", audit->last_seal.hex);
	VEC_EACH(signer, &audit->signers)
		buf_printf(out, "key     %s signed %" PRId64 "\n", signer->key.hex,
			   signer->entries);
	if (!audit->head && !call->settings.quiet)
		buf_puts(&call->advice, "\nThis shows that the lab agrees with itself. To catch a "
					"ledger that was rewritten or cut\n"
					"short, keep the head and the key elsewhere, and give them "
					"next time as --head and --key.\n");
}

static int run(struct call *call, struct err *err)
{
	AUTO(rejudge_free) struct rejudge rejudge = { 0 };
	AUTO(audit_free)
	struct audit audit = { &call->lab, .judge = rejudge_run, .judge_context = &rejudge };

	if (read_options(call, &audit, err) < 0)
		return -1;
	if (call_open_lab(call, LAB_READ, err) < 0 || audit_lab(&audit, err) < 0) {
		if (err->kind != ERR_INTEGRITY)
			return -1;
		audit_complain(&audit, "%s", err->text);
	}
	(call_has(call, "json") ? print_json : print_text)(call, &audit);
	if (audit.problems.len == 0)
		return 0;
	return err_set(err, ERR_DIFFERS, "the audit found %zu problem%s; the first: %s",
		       audit.problems.len, text_plural(audit.problems.len), audit.problems.at[0]);
}

static const struct option options[] = {
	{ "key", OPTION_VALUE, "KEY",
	  "every entry must be signed by this: a PEM file or hex; may be repeated" },
	{ "head", OPTION_VALUE, "SEAL", "the chain must hold this seal: 32 hex digits or more" },
	{ 0 },
};

const struct command command_audit = {
	.name = "audit",
	.summary = "verify the ledger, the store, and that findings follow from evidence",
	.description = "Checks the schema, every seal and signature, every stored file, that each "
		       "run rests on\n"
		       "its pins, and that its results follow from its evidence. It names each "
		       "change and\n"
		       "exits 1. A run made under other rules passes if it is intact, with a note "
		       "wherever\n"
		       "today's rules answer otherwise. It writes nothing and runs nothing.",
	.options = options,
	.examples =
		WORDS("audit", "audit --lab /mnt/copy --key public.pem --head \"$(cat head.txt)\""),
	.run = run,
};
