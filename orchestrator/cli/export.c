/* pinlab export */
#include <inttypes.h>
#include <unistd.h>

#include "base/draft.h"
#include "ledger/attest.h"
#include "ledger/bundle.h"
#include "orchestrator/cli/command.h"

static int write_file(struct call *call, int64_t run, int fd, struct err *err)
{
	AUTO(buf_free) struct buf envelope = { 0 };

	if (!call_has(call, "attestation"))
		return bundle_write(&call->lab, run, call_has(call, "inputs"), fd, err);
	return attest_run(&call->lab, run, &envelope, err) < 0
		       ? -1
		       : file_write_all(fd, envelope.data, envelope.len, err);
}

static int run(struct call *call, struct err *err)
{
	AUTO(draft_discard) struct draft draft = { 0 };
	const char *path = call_value(call, "output");
	struct digest digest;
	int64_t number;
	off_t size;

	if (!path || text_equal(path, "-"))
		return err_set(err, ERR_INPUT, "export needs a file to write; give -o FILE");
	if (call_has(call, "attestation") && call_has(call, "inputs"))
		return err_set(err, ERR_INPUT, "an attestation holds no files; drop --inputs");
	if (call_open_lab(call, LAB_READ, err) < 0 ||
	    call_find_run(call, call->operands.at[0], &number, err) < 0)
		return -1;
	if (draft_open(&draft, path, err) < 0)
		return err_blame_input(err);
	if (audit_require_run(&call->lab, number, err) < 0 ||
	    write_file(call, number, draft.fd, err) < 0 || digest_fd(draft.fd, &digest, err) < 0 ||
	    draft_publish(&draft, err) < 0)
		return -1;
	size = lseek(draft.fd, 0, SEEK_END);
	if (call_has(call, "json"))
		return call_print_json(call, json_pack("{sI so ss sI}", "run", (json_int_t)number,
						       "file", json_text(path), "sha256",
						       digest.hex, "size", (json_int_t)size));
	buf_printf(&call->out, "%s  %s (run %" PRId64 ", %s)\n", digest.hex,
		   text_printable(&call->arena, path), number,
		   text_size(&call->arena, (uint64_t)size));
	return 0;
}

static const struct option options[] = {
	{ "output", OPTION_VALUE, "FILE", "where to write it", 'o', .is_output = true },
	{ "inputs", OPTION_FLAG, NULL, "add all that it takes to reproduce the run offline" },
	{ "attestation", OPTION_FLAG, NULL,
	  "write SLSA provenance in a DSSE envelope, not a bundle" },
	{ 0 },
};

const struct command command_export = {
	.name = "export",
	.operands = "RUN",
	.least = 1,
	.most = 1,
	.summary = "write a run, its lock and its evidence as one signed file",
	.description = "Writes RUN, a number or 'latest', as a bundle for 'import' or 'reproduce' "
		       "in another\n"
		       "lab. The same run gives the same bytes. It changes nothing in the lab.",
	.options = options,
	.examples = WORDS("export latest -o run.tar", "export 1 --inputs -o offline.tar",
			  "export 1 --attestation -o run.intoto.json"),
	.run = run,
};
