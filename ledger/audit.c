#include "ledger/audit.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"

struct walk {
	struct audit *audit;
	struct map row_counts; /* by table, in sealed entries */
	struct map needed;     /* by hash */
	struct map noticed;    /* the numbers of the runs, by what there is to say of them */
	bool saw_head;
};

void audit_complain(struct audit *audit, const char *fmt, ...)
{
	const char *text;
	va_list args;

	va_start(args, fmt);
	text = arena_vprintf(&audit->arena, fmt, args);
	va_end(args);
	strs_add(&audit->arena, &audit->problems,
		 audit->about ? arena_printf(&audit->arena, "%s: %s", audit->about, text) : text);
}

static void check_signer(struct audit *audit, const struct public_key *key)
{
	bool is_expected = audit->keys.len == 0;

	VEC_EACH(signer, &audit->signers) {
		if (strcmp(signer->key.hex, key->hex) == 0) {
			signer->entries++;
			return;
		}
	}
	*VEC_PUSH(&audit->arena, &audit->signers) = (struct signer){ *key, 1 };
	VEC_EACH(expected, &audit->keys)
		is_expected |= strcmp(expected->hex, key->hex) == 0;
	if (!is_expected)
		audit_complain(audit,
			       "it is the first to be signed by %s, which --key does not name",
			       key->hex);
}

static void count_rows(struct walk *walk, const struct tables *tables)
{
	struct arena *arena = &walk->audit->arena;

	VEC_EACH(table, tables) {
		int64_t *count = map_get(&walk->row_counts, table->name);

		if (!count) {
			count = ARENA_NEW(arena, int64_t);
			map_put(arena, &walk->row_counts, arena_strdup(arena, table->name), count);
		}
		*count += (int64_t)table->rows.len;
	}
}

/* Our seal shows that the rows are as we imported them, and this that they are as they were made.
 */
static void check_origin(struct audit *audit, const struct transcript *ours)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const struct rows *origin = tables_get(&ours->tables, "origin");
	struct digest file = rows_digest(origin, origin->at, "transcript");
	struct transcript theirs;
	const char *table;
	struct err cause;

	if (origin->len == 0)
		return;
	if (transcript_load(&arena, store_path(&arena, audit->lab, &file), audit->lab->settings,
			    &theirs, &cause) < 0) {
		audit_complain(audit, "its origin: %s", cause.text);
		return;
	}
	if (!text_equal(rows_text(origin, origin->at, "seal"), theirs.header.seal.hex) ||
	    !text_equal(rows_text(origin, origin->at, "key"), theirs.header.signature.key.hex))
		audit_complain(audit,
			       "the table origin names another seal or key than its transcript");
	if ((table = run_tables_differ(&ours->tables, &theirs.tables)))
		audit_complain(audit, "the table %s is not as its origin signed it", table);
}

/* gc keeps all that the lab's own runs used, but a bundle may bring only evidence. */
static void check_run_inputs(struct walk *walk, const struct run_inputs *run_inputs,
			     bool is_imported)
{
	struct audit *audit = walk->audit;

	VEC_EACH(ref, &run_inputs->items) {
		const struct artifact *artifact = &ref->item->artifact;

		if (!ref->item->is_grounded && ref->item->role != ROLE_BUILT)
			audit_complain(audit, "it rests on %s, which %s", artifact->digest.hex,
				       artifact->name ? "its lock does not pin"
						      : "the ledger lacks");
		else if (!ref->item->is_grounded)
			audit_complain(audit, "%s was not built from its pins", artifact->name);
		if ((ref->item->role == ROLE_EVIDENCE || !is_imported) &&
		    !map_get(&walk->needed, artifact->digest.hex))
			map_put(&audit->arena, &walk->needed,
				arena_strdup(&audit->arena, artifact->digest.hex), walk);
	}
}

static void note_judging(struct walk *walk, const struct judging *judging, int64_t run)
{
	struct audit *audit = walk->audit;
	struct arena *arena = &audit->arena;
	struct strs *runs = judging->notice ? map_get(&walk->noticed, judging->notice) : NULL;

	VEC_EACH(objection, &judging->objections)
		audit_complain(audit, "%s", *objection);
	VEC_EACH(difference, &judging->differences)
		strs_add(arena, &audit->notes,
			 arena_printf(arena, "run %" PRId64 ": %s", run, *difference));
	if (!judging->is_judged_again)
		*VEC_PUSH(arena, &audit->not_judged_again) = run;
	if (judging->notice && !runs) {
		runs = ARENA_NEW(arena, struct strs);
		map_put(arena, &walk->noticed, judging->notice, runs);
	}
	if (runs)
		strs_add(arena, runs, arena_printf(arena, "%" PRId64, run));
}

static void add_notices(struct walk *walk)
{
	struct arena *arena = &walk->audit->arena;
	struct strs notices = map_keys(arena, &walk->noticed);

	VEC_EACH(notice, &notices) {
		const struct strs *runs = map_get(&walk->noticed, *notice);

		strs_add(arena, &walk->audit->notes,
			 arena_printf(arena, "run%s %s: %s", text_plural(runs->len),
				      strs_join(arena, runs, ", "), *notice));
	}
}

static int check_run(struct walk *walk, const struct transcript *entry, int64_t run,
		     struct err *err)
{
	AUTO(run_inputs_free) struct run_inputs run_inputs = { 0 };
	struct audit *audit = walk->audit;
	struct judging judging = { audit->lab, entry, &audit->arena, &run_inputs.pins };

	check_origin(audit, entry);
	if (run_inputs_load(&run_inputs, audit->lab->db, run, err) < 0 ||
	    audit->judge(audit->judge_context, &judging, err) < 0)
		return -1;
	check_run_inputs(walk, &run_inputs, tables_get(&entry->tables, "origin")->len > 0);
	note_judging(walk, &judging, run);
	return 0;
}

static int check_entry(struct walk *walk, int64_t number, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct audit *audit = walk->audit;
	struct transcript entry = { 0 };
	const struct rows *run;
	struct err cause;
	bool is_sound = transcript_read(&arena, audit->lab->db, number, &entry, &cause) == 0 &&
			transcript_verify(&entry, &cause) == 0;

	if (!is_sound && cause.kind != ERR_INTEGRITY)
		return err_set(err, cause.kind, "%s", cause.text);
	run = tables_get(&entry.tables, "run");
	audit->about = run->len ? arena_printf(&audit->arena, "entry %" PRId64 " (run %s)", number,
					       rows_text(run, run->at, "run"))
				: arena_printf(&audit->arena, "entry %" PRId64, number);
	if (!is_sound)
		audit_complain(audit, "%s", cause.text);
	else if (number != audit->entries + 1 ||
		 !digest_equal(&entry.header.previous, &audit->last_seal))
		audit_complain(audit,
			       "the row before it in the table entry was deleted or replaced");
	audit->entries = number;
	audit->last_seal = entry.header.seal;
	audit->runs += run->len > 0;
	count_rows(walk, &entry.tables);
	if (!is_sound)
		return 0;
	walk->saw_head |= audit->head && text_after(entry.header.seal.hex, audit->head);
	check_signer(audit, &entry.header.signature.key);
	return run->len > 0 && audit->judge
		       ? check_run(walk, &entry, rows_integer(run, run->at, "run"), err)
		       : 0;
}

static int check_strays(struct walk *walk, struct err *err)
{
	struct audit *audit = walk->audit;
	struct rows tables;

	if (db_select(audit->lab->db, &audit->arena, "entry.tables", NO_PARAMS, &tables, err) < 0)
		return -1;
	VEC_EACH(row, &tables) {
		const int64_t *sealed = map_get(&walk->row_counts, row->cell[0].text);
		int64_t count;

		if (db_count(audit->lab->db, row->cell[0].text, &count, err) < 0)
			return -1;
		if (count != (sealed ? *sealed : 0))
			audit_complain(
				audit,
				"the table %s has rows that belong to no row of the table entry",
				row->cell[0].text);
	}
	return 0;
}

static int check_chain(struct walk *walk, struct err *err)
{
	struct audit *audit = walk->audit;
	struct rows entries;

	if (db_select(audit->lab->db, &audit->arena, "audit.entries", NO_PARAMS, &entries, err) < 0)
		return -1;
	VEC_EACH(row, &entries) {
		if (check_entry(walk, row->cell[0].integer, err) < 0 || interrupt_check(err) < 0)
			return -1;
	}
	audit->about = NULL;
	add_notices(walk);
	if (audit->head && !walk->saw_head)
		audit_complain(audit,
			       "no entry has the seal %s, so the ledger was cut short or rewritten",
			       audit->head);
	return check_strays(walk, err);
}

static int check_ledger(struct walk *walk, struct rows *artifacts, struct err *err)
{
	struct audit *audit = walk->audit;
	bool readable;

	if (audit_schema(audit, &readable, err) < 0 || audit_pages(audit, err) < 0)
		return -1;
	if (!readable)
		return 0;
	if (check_chain(walk, err) < 0)
		return -1;
	return artifacts ? db_select(audit->lab->db, &audit->arena, "audit.artifacts", NO_PARAMS,
				     artifacts, err)
			 : 0;
}

/* Writers wait while the ledger is read, but not while the store is. `artifacts` may be NULL. */
static int read_ledger(struct walk *walk, struct rows *artifacts, struct err *err)
{
	struct db *db = walk->audit->lab->db;
	int result = db_begin_reading(db, err) < 0 ? -1 : check_ledger(walk, artifacts, err);

	db_rollback(db);
	return result;
}

int audit_lab(struct audit *audit, struct err *err)
{
	struct walk walk = { audit };
	struct rows artifacts = { 0 };

	return read_ledger(&walk, &artifacts, err) < 0
		       ? -1
		       : audit_store(audit, &artifacts, &walk.needed, err);
}

static int refuse_if_unsound(const struct audit *audit, struct err *err)
{
	if (audit->problems.len == 0)
		return 0;
	return err_set(err, ERR_INTEGRITY, "the ledger fails its audit: %s; restore it from a copy",
		       audit->problems.at[0]);
}

int audit_require(const struct lab *lab, struct err *err)
{
	AUTO(audit_free) struct audit audit = { lab };

	return read_ledger(&(struct walk){ &audit }, NULL, err) < 0
		       ? -1
		       : refuse_if_unsound(&audit, err);
}

/* As if the walk had come as far as the entry before it. */
static int check_link(struct walk *walk, int64_t number, struct err *err)
{
	struct audit *audit = walk->audit;
	struct rows around;

	if (db_select(audit->lab->db, &audit->arena, "audit.neighbours",
		      PARAMS(value_integer(number)), &around, err) < 0)
		return -1;
	audit->entries = number - 1;
	audit->last_seal = rows_digest(&around, around.at, "seal_before");
	if (check_entry(walk, number, err) < 0)
		return -1;
	if (rows_integer(&around, around.at, "is_disowned"))
		audit_complain(audit, "the next entry follows another seal, so it was replaced");
	return interrupt_check(err);
}

static int check_links_of(struct walk *walk, int64_t run, struct err *err)
{
	AUTO(run_inputs_free) struct run_inputs run_inputs = { 0 };
	struct audit *audit = walk->audit;
	struct strs entries;
	bool readable;

	if (audit_schema(audit, &readable, err) < 0)
		return -1;
	if (!readable)
		return 0;
	if (run_inputs_load(&run_inputs, audit->lab->db, run, err) < 0)
		return -1;
	entries = map_keys(&audit->arena, &run_inputs.entries);
	VEC_EACH(number, &entries) {
		if (check_link(walk, strtoll(*number, NULL, 10), err) < 0)
			return -1;
	}
	return 0;
}

int audit_require_run(const struct lab *lab, int64_t run, struct err *err)
{
	AUTO(audit_free) struct audit audit = { lab };
	int result = db_begin_reading(lab->db, err) < 0
			     ? -1
			     : check_links_of(&(struct walk){ &audit }, run, err);

	db_rollback(lab->db);
	return result < 0 ? -1 : refuse_if_unsound(&audit, err);
}

void audit_free(struct audit *audit)
{
	arena_free(&audit->arena);
}
