#include "ledger/gc.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/privilege.h"
#include "ledger/audit.h"
#include "ledger/entry.h"
#include "ledger/run_inputs.h"

static void keep(struct arena *arena, struct map *needed, const char *sha256)
{
	if (sha256 && !map_get(needed, sha256))
		map_put(arena, needed, arena_strdup(arena, sha256), needed);
}

static int find_needed(struct arena *arena, struct db *db, struct map *needed, struct err *err)
{
	struct rows runs, others;

	if (db_select(db, arena, "gc.runs", NO_PARAMS, &runs, err) < 0 ||
	    db_select(db, arena, "gc.others", NO_PARAMS, &others, err) < 0)
		return -1;
	VEC_EACH(row, &others)
		keep(arena, needed, row->cell[0].text);
	VEC_EACH(row, &runs) {
		AUTO(run_inputs_free) struct run_inputs run_inputs = { 0 };

		if (run_inputs_load(&run_inputs, db, row->cell[0].integer, err) < 0 ||
		    interrupt_check(err) < 0)
			return -1;
		VEC_EACH(ref, &run_inputs.items)
			keep(arena, needed, ref->item->artifact.digest.hex);
	}
	return 0;
}

/* A file that a killed command stored has no row, and so no kind or name; nor has a user's. */
static int find_garbage(struct arena *arena, const struct lab *lab, struct artifacts *garbage,
			struct err *err)
{
	struct map needed = { 0 };
	struct strs names, foreign = store_foreign(arena, lab);

	VEC_EACH(name, &foreign)
		keep(arena, &needed, *name);
	if (find_needed(arena, lab->db, &needed, err) < 0 ||
	    dir_list(arena, path_join(arena, lab->dir, "store"), &names, err) < 0)
		return -1;
	VEC_EACH(name, &names) {
		struct artifact *file;
		struct digest digest;
		struct rows rows;

		if (map_get(&needed, *name) || !text_is_hex(*name, DIGEST_HEX_LEN, DIGEST_HEX_LEN))
			continue;
		if (db_select(lab->db, arena, "artifact.find", PARAMS(value_text(*name)), &rows,
			      err) < 0)
			return -1;
		digest_parse(*name, &digest);
		if (rows.len == 0 && !store_looks_adopted(lab, &digest))
			continue;
		file = VEC_PUSH(arena, garbage);
		*file = artifact_of_row(&rows, rows.at);
		file->digest = digest;
		file->size = store_size(lab, &file->digest);
	}
	return 0;
}

static int record(const struct lab *lab, const struct artifacts *garbage, struct err *err)
{
	AUTO(entry_abandon) struct entry entry = { 0 };
	bool any = false;

	if (entry_begin(&entry, lab, "gc", err) < 0)
		return -1;
	VEC_EACH(file, garbage) {
		if (file->name &&
		    entry_add(&entry, err, "absence.add", value_text(file->digest.hex)) < 0)
			return -1;
		any |= file->name != NULL;
	}
	return any ? entry_seal(&entry, err) : 0;
}

/* An unpacked engine is named after its manifest, and goes with it. */
static int remove_file(struct arena *arena, const struct lab *lab, const struct digest *digest,
		       struct err *err)
{
	AUTO(privilege_lower) bool root = privilege_raise();

	if (dir_remove(lab_runtime(arena, lab->dir, digest), err) < 0)
		return -1;
	return dir_remove(store_path(arena, lab, digest), err);
}

int gc_collect(struct arena *arena, const struct lab *lab, bool is_dry, struct artifacts *removed,
	       struct err *err)
{
	if ((!is_dry && lab_monopolise(lab, err) < 0) || audit_require(lab, err) < 0 ||
	    find_garbage(arena, lab, removed, err) < 0)
		return -1;
	if (is_dry)
		return 0;
	if (record(lab, removed, err) < 0)
		return -1;
	VEC_EACH(file, removed) {
		if (remove_file(arena, lab, &file->digest, err) < 0)
			return -1;
	}
	return 0;
}
