#include "ledger/import.h"

#include "base/map.h"
#include "ledger/entry.h"
#include "ledger/run_inputs.h"

struct importing {
	struct arena arena;
	const struct lab *lab;
	struct bundle *bundle;
	struct lab source_lab; /* the bundle's files lie as in a store, to be read before the lab
				  has any */
	struct map files;
	struct entry entry;
};

static void importing_free(struct importing *importing)
{
	entry_abandon(&importing->entry);
	arena_free(&importing->arena);
}

static int find_run(struct importing *importing, int64_t *run, struct err *err)
{
	const struct transcript *foreign = &importing->bundle->run;
	const struct rows *header = tables_get(&foreign->tables, "run");
	struct rows rows;

	if (db_select(importing->lab->db, &importing->arena, "origin.of_id",
		      PARAMS(*rows_cell(header, header->at, "id")), &rows, err) < 0)
		return -1;
	*run = rows_integer(&rows, rows.at, "run");
	if (rows.len == 0 ||
	    text_equal(rows_text(&rows, rows.at, "seal"), foreign->header.seal.hex))
		return 0;
	return err_set(err, ERR_INPUT,
		       "its run has the id of run %s but another seal, so one of them is forged; "
		       "import it into another lab to compare them",
		       rows_text(&rows, rows.at, "run"));
}

static int add_artifacts(struct importing *importing, const struct rows *rows, struct err *err)
{
	VEC_EACH(row, rows) {
		struct artifact artifact = artifact_of_row(rows, row);
		const struct artifact *file = map_get(&importing->files, artifact.digest.hex);
		bool known;

		if (!artifact.digest.hex[0])
			return err_set(err, ERR_INPUT, "it has a wrong row for an artifact");
		artifact.size = file ? file->size : artifact.size;
		if (ledger_knows(importing->lab, &artifact.digest, &known, err) < 0 ||
		    entry_add_artifact(&importing->entry, &artifact, err) < 0)
			return -1;
		if (!known && !file &&
		    entry_add(&importing->entry, err, "absence.add",
			      value_text(artifact.digest.hex)) < 0)
			return -1;
	}
	return 0;
}

static int add_tables(struct importing *importing, const struct tables *tables,
		      const char *const names[], struct err *err)
{
	VEC_EACH(table, tables) {
		if (!text_equal(table->name, "artifact") && text_index(names, table->name) < 0)
			return err_set(
				err, ERR_INPUT,
				"it has rows of the table '%.40s', which is no part of a run",
				table->name);
	}
	for (; *names; names++) {
		const struct rows *rows = tables_get(tables, *names);

		if (rows->len > 0 &&
		    db_insert_entry(importing->lab->db, *names, importing->entry.header.number,
				    rows, local_columns, err) < 0)
			return -1;
	}
	return 0;
}

static int add_origin(struct importing *importing, const char *label, struct err *err)
{
	const struct bundle *bundle = importing->bundle;
	const struct entry_header *header = &bundle->run.header;

	if (entry_add_artifact(&importing->entry, &bundle->transcript, err) < 0)
		return -1;
	return entry_add(&importing->entry, err, "origin.add",
			 value_text(bundle->transcript.digest.hex), value_text(header->seal.hex),
			 value_text(header->signature.key.hex), value_text(header->signature.hex),
			 value_text(header->pinlab), value_text(bundle->exporter.hex),
			 value_text(label));
}

static int add_pins(struct importing *importing, const struct import *import, struct err *err)
{
	struct rows rows;

	if (db_select(importing->lab->db, &importing->arena, "run.pinsets",
		      PARAMS(value_integer(importing->entry.header.number)), &rows, err) < 0)
		return -1;
	VEC_EACH(row, &rows) {
		struct digest pinset = rows_digest(&rows, row, "pinset");

		if (import->add_pins(import->judge_context, &importing->source_lab, &pinset,
				     &importing->entry, err) < 0)
			return -1;
	}
	return 0;
}

static int add_run(struct importing *importing, struct import *import, struct err *err)
{
	const struct bundle *bundle = importing->bundle;

	VEC_EACH(file, &bundle->files)
		map_put(&importing->arena, &importing->files, file->digest.hex, file);
	if (add_artifacts(importing, tables_get(&bundle->context, "artifact"), err) < 0 ||
	    add_tables(importing, &bundle->context, bundle_context, err) < 0 ||
	    add_tables(importing, &bundle->run.tables, run_tables, err) < 0 ||
	    add_origin(importing, import->label, err) < 0 || add_pins(importing, import, err) < 0)
		return -1;
	return find_run(importing, &import->run, err);
}

static int check_run_inputs(struct importing *importing, int64_t run, struct err *err)
{
	AUTO(run_inputs_free) struct run_inputs run_inputs = { 0 };

	if (run_inputs_load(&run_inputs, importing->lab->db, run, err) < 0)
		return -1;
	VEC_EACH(ref, &run_inputs.items) {
		const struct digest *digest = &ref->item->artifact.digest;

		if (ref->item->role == ROLE_EVIDENCE && !map_get(&importing->files, digest->hex))
			return err_set(err, ERR_INPUT, "it lacks the evidence %s", digest->hex);
		if (!ref->item->is_grounded)
			return err_set(err, ERR_INPUT, "its run used %s, which leads to no pin",
				       digest->hex);
	}
	VEC_EACH(table, &importing->bundle->context) {
		VEC_EACH(row, &table->rows) {
			const char *sha256 = rows_text(&table->rows, row, "sha256");

			if (!sha256 || !map_get(&run_inputs.by_digest, sha256))
				return err_set(err, ERR_INPUT,
					       "it describes a file that its run did not use");
		}
	}
	return 0;
}

static int check_types(struct importing *importing, struct err *err)
{
	for (const char *const *name = run_tables; *name; name++) {
		AUTO(arena_free) struct arena arena = { 0 };
		struct rows stored;

		if (db_select_entry(importing->lab->db, &arena, *name,
				    importing->entry.header.number, &stored, err) < 0)
			return -1;
		if (!rows_equal(&stored, tables_get(&importing->bundle->run.tables, *name)))
			return err_set(err, ERR_INPUT, "its table %s has values of the wrong type",
				       *name);
	}
	return 0;
}

/* The ledger keeps an entry for good, so none goes in that would fail every later audit. */
static int check_run(struct importing *importing, struct import *import, struct err *err)
{
	const struct transcript *foreign = &importing->bundle->run;
	struct judging judging = { &importing->source_lab, foreign, &importing->bundle->arena };

	if (check_types(importing, err) < 0 || check_run_inputs(importing, import->run, err) < 0 ||
	    import->judge(import->judge_context, &judging, err) < 0)
		return -1;
	import->differences = judging.differences;
	return judging.objections.len ? err_set(err, ERR_INPUT, "%s", judging.objections.at[0]) : 0;
}

int import_bundle(const struct lab *lab, struct bundle *bundle, struct import *import,
		  struct err *err)
{
	AUTO(importing_free)
	struct importing importing = { .lab = lab,
				       .bundle = bundle,
				       .source_lab = { .settings = lab->settings,
						       .dir = bundle->dir } };

	if (entry_begin(&importing.entry, lab, "import", err) < 0 ||
	    find_run(&importing, &import->run, err) < 0)
		return -1;
	import->is_new = import->run == 0;
	if ((import->is_new &&
	     (add_run(&importing, import, err) < 0 || check_run(&importing, import, err) < 0)) ||
	    bundle_store_files(bundle, lab, err) < 0)
		return -1;
	return import->is_new ? entry_seal(&importing.entry, err) : 0;
}
