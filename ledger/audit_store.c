/* The audit of the store. */
#include "base/file.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "ledger/audit.h"

struct stored {
	struct artifact artifact;
	const char *fault;
	bool is_needed, is_present;
};

struct source_lab {
	const struct lab *lab;
	VEC(struct stored) files;
};

static int check_file(void *context, size_t index, struct err *err)
{
	const struct source_lab *source_lab = context;
	struct stored *file = &source_lab->files.at[index];

	file->is_present = store_has(source_lab->lab, &file->artifact.digest);
	if (!file->is_present)
		file->fault = file->is_needed ? "is missing from the store" : NULL;
	else if (store_verify(source_lab->lab, &file->artifact.digest, err) < 0)
		file->fault = err->kind == ERR_INTEGRITY ? "no longer matches its hash"
							 : "cannot be read";
	return interrupt_check(err);
}

/* A command that is killed may leave one, so that is no fault. */
static void note_strays(struct audit *audit, const struct rows *artifacts)
{
	struct map recorded = { 0 };
	struct strs names = { 0 };
	struct err ignored;
	size_t count = 0;

	VEC_EACH(row, artifacts)
		map_put(&audit->arena, &recorded, rows_text(artifacts, row, "sha256"), audit);
	dir_list(&audit->arena, path_join(&audit->arena, audit->lab->dir, "store"), &names,
		 &ignored);
	VEC_EACH(name, &names)
		count += !map_get(&recorded, *name);
	if (count > 0 && audit->problems.len == 0)
		strs_add(&audit->arena, &audit->notes,
			 arena_printf(&audit->arena,
				      "files in the store that no entry records, which were not "
				      "checked: %zu",
				      count));
}

int audit_store(struct audit *audit, const struct rows *rows, const struct map *needed,
		struct err *err)
{
	struct source_lab source_lab = { audit->lab };

	VEC_EACH(row, rows)
		*VEC_PUSH(&audit->arena, &source_lab.files) = (struct stored){
			artifact_of_row(rows, row),
			.is_needed = !rows_integer(rows, row, "may_be_absent") ||
				     map_get(needed, rows_text(rows, row, "sha256")),
		};
	if (parallel_for(source_lab.files.len, parallel_processors(), check_file, &source_lab,
			 err) < 0)
		return -1;
	VEC_EACH(file, &source_lab.files) {
		if (file->fault)
			audit_complain(audit, "artifact %s (%s) %s", file->artifact.digest.hex,
				       file->artifact.name, file->fault);
		audit->files += file->is_present;
		audit->bytes += file->is_present ? (int64_t)file->artifact.size : 0;
	}
	note_strays(audit, rows);
	return 0;
}
