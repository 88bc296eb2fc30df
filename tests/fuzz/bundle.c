/*
 * Bundles. Anyone can sign anything, so what lies behind the signatures is tried too: the input is
 * also taken as the tables of a run, and imported.
 */
#include "tests/fuzz/fuzz.h"

#include "base/file.h"
#include "base/version.h"
#include "ledger/import.h"
#include "orchestrator/verify/rejudge.h"

static struct lab *the_lab(void)
{
	static struct settings settings;
	static struct lab lab;
	struct err err;

	if (!lab.dir) {
		settings = settings_defaults();
		MUST(lab_open(&lab, "lab", LAB_WRITE, &settings, &err) == 0);
	}
	return &lab;
}

/* The lock is a file, and there are none. */
static int add_no_pins(void *context, const struct lab *source_lab, const struct digest *pinset,
		       struct entry *entry, struct err *err)
{
	(void)context, (void)source_lab, (void)pinset, (void)entry, (void)err;
	return 0;
}

/* It always objects, so that the lab stays as it is. */
static int judge(void *context, struct judging *judging, struct err *err)
{
	strs_add(judging->arena, &judging->objections, "no");
	return rejudge_run(context, judging, err);
}

static void import_unsigned(const uint8_t *data, size_t size)
{
	AUTO(buf_free) struct buf text = { 0 };
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(rejudge_free) struct rejudge rejudge = { 0 };
	struct bundle bundle = { .dir = "none",
				 .transcript = { digest_bytes("", 0), 0, "transcript", "run.json" },
				 .run.header.pinlab = PINLAB_VERSION };
	const struct rows *artifacts;
	struct err err;

	buf_add(&text, data, size);
	json_decref(tables_parse(&arena, "input", &text, "tables", &bundle.run.tables, &err));
	json_decref(tables_parse(&arena, "input", &text, "context", &bundle.context, &err));
	if (tables_get(&bundle.run.tables, "run")->len != 1)
		return;
	artifacts = tables_get(&bundle.context, "artifact");
	VEC_EACH(row, artifacts)
		*VEC_PUSH(&arena, &bundle.files) = artifact_of_row(artifacts, row);
	MUST(import_bundle(the_lab(), &bundle,
			   &(struct import){ NULL, add_no_pins, judge, &rejudge }, &err) < 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(bundle_free) struct bundle bundle = { 0 };
	struct err err;

	if (size > 0 && data[0] == '{')
		import_unsigned(data, size);
	else if (file_write("input", data, size, 0644, &err) == 0)
		bundle_open(&bundle, the_lab(), "input", &err);
	return 0;
}
