/* The store, entries and builds. */
#include "tests/unit/unit.h"

#include <unistd.h>

#include "ledger/build.h"
#include "ledger/entry.h"

static struct artifact stored(struct fixture *f, const char *text)
{
	struct artifact artifact = { .kind = "test", .name = text };

	assert_ok(store_put(&f->lab, text, strlen(text), &artifact, &f->err));
	return artifact;
}

static void damage(struct fixture *f, const struct artifact *artifact)
{
	const char *path = store_path(&f->arena, &f->lab, &artifact->digest);

	assert_ok(file_replace(path, "other", 5, &f->err));
}

static const char *answer(struct fixture *f, const char *sql)
{
	struct rows rows;

	assert_ok(db_ask(f->lab.db, &f->arena, sql, NO_PARAMS, NULL, &rows, &f->err));
	return rows.at[0].cell[0].text;
}

TEST(wrong_bytes_never_get_a_name_in_the_store)
{
	struct artifact pinned = { digest_bytes("right", 5) };
	const char *path = lab_temporary(&f->arena, &f->lab);

	assert_ok(file_write(path, "wrong", 5, 0644, &f->err));
	assert_fails(store_adopt(&f->lab, path, &pinned, &f->err), "is pinned");
	assert_false(store_has(&f->lab, &pinned.digest));
}

TEST(a_damaged_file_is_found_and_put_right)
{
	struct artifact artifact = stored(f, "bytes");

	damage(f, &artifact);
	assert_fails(store_verify(&f->lab, &artifact.digest, &f->err), "now hashes to");
	stored(f, "bytes");
	assert_ok(store_verify(&f->lab, &artifact.digest, &f->err));
}

TEST(an_abandoned_entry_leaves_no_row)
{
	struct artifact artifact = stored(f, "bytes");
	struct entry entry;

	assert_ok(entry_begin(&entry, &f->lab, "test", &f->err));
	assert_ok(entry_add_artifact(&entry, &artifact, &f->err));
	entry_abandon(&entry);
	assert_string_equal(answer(f, "SELECT count(*) FROM artifacts"), "0");
}

TEST(a_row_cannot_be_committed_without_its_seal)
{
	struct artifact artifact = stored(f, "bytes");
	AUTO(entry_abandon) struct entry entry = { 0 };

	assert_ok(entry_begin(&entry, &f->lab, "test", &f->err));
	assert_ok(entry_add_artifact(&entry, &artifact, &f->err));
	assert_fails(db_commit(f->lab.db, &f->err), "FOREIGN KEY");
}

TEST(a_build_is_recalled_only_for_the_same_key_and_intact_bytes)
{
	struct artifact input = stored(f, "input"), result = stored(f, "result");
	struct artifacts inputs = { &input, 1 };
	struct build same = { "method", &inputs }, other = { "another", &inputs };
	bool found;

	assert_ok(build_record(&(struct build){ "method", &inputs, result }, &f->lab, &f->err));
	assert_ok(build_recall(&same, &f->lab, &found, &f->err));
	assert_true(found && digest_equal(&same.result.digest, &result.digest));
	assert_ok(build_recall(&other, &f->lab, &found, &f->err));
	assert_false(found);
	damage(f, &result);
	assert_ok(build_recall(&same, &f->lab, &found, &f->err));
	assert_false(found);
	assert_string_equal(answer(f, "SELECT input_name FROM artifact_inputs"), "input");
}

static int open_later(struct fixture *f, bool writable, const char *const scripts[], struct db **db)
{
	struct strs formats = db_formats(&f->arena);

	strs_add_all(&f->arena, &formats, scripts);
	return db_open_as(path_join(&f->arena, f->dir, "ledger.db"), writable, &formats, db,
			  &f->err);
}

TEST(a_migration_is_whole_or_nothing_and_keeps_old_seals)
{
	const char *script = "ALTER TABLE artifact ADD COLUMN note TEXT; CREATE TABLE more (entry "
			     "INTEGER) STRICT";
	struct artifact artifact = stored(f, "bytes");
	struct transcript transcript;
	struct entry entry;
	struct db *db;

	assert_ok(entry_begin(&entry, &f->lab, "test", &f->err));
	assert_ok(entry_add_artifact(&entry, &artifact, &f->err));
	assert_ok(entry_seal(&entry, &f->err));
	assert_fails(open_later(f, true, WORDS(script, "nonsense"), &db), "syntax error");
	for (int writable = 0; writable <= 1; writable++) {
		assert_string_equal(
			answer(f, "SELECT count(*) FROM sqlite_schema WHERE name = 'more'"), "0");
		assert_ok(open_later(f, writable, WORDS(script), &db));
		assert_ok(transcript_read(&f->arena, db, 1, &transcript, &f->err));
		assert_true(strs_has(&tables_get(&transcript.tables, "artifact")->columns, "note"));
		assert_ok(transcript_verify(&transcript, &f->err));
		db_close(db);
	}
	assert_fails(open_later(f, false, NULL, &db), "use a newer pinlab");
}

TEST(a_batch_is_stored_only_at_its_commit_and_puts_damage_right)
{
	AUTO(store_batch_free) struct store_batch batch = { &f->lab };
	struct artifact damaged = stored(f, "0"), files[200];

	damage(f, &damaged);
	ARRAY_EACH(file, files) {
		const char *text = arena_printf(&f->arena, "%td", (file - files) / 2);

		assert_ok(store_batch_put(&batch, text, strlen(text), file, &f->err));
	}
	assert_false(store_has(&f->lab, &files[2].digest));
	assert_ok(store_batch_commit(&batch, &f->err));
	ARRAY_EACH(file, files)
		assert_true(store_looks_adopted(&f->lab, &file->digest));
}

/* In `text`, ' stands for ". Gives how many rows the table t has, or -1 if that is not JSON. */
static int parsed_rows(struct fixture *f, const char *text)
{
	AUTO(buf_free) struct buf document = { 0 };
	AUTO(json_release) json_t *rest = NULL;
	struct tables tables;

	buf_puts(&document, text_replace(&f->arena, text, "'", "\""));
	rest = tables_parse(&f->arena, "it", &document, "all", &tables, &f->err);
	return rest ? (int)tables_get(&tables, "t")->len : -1;
}

TEST(tables_are_read_in_any_layout_but_only_from_sound_json)
{
	static const struct {
		int rows;
		const char *text;
	} cases[] = {
		{ 2, "{'all':{'t':{'columns':['a'],'rows':[[1],[null]]}},'format':1}" },
		{ 1, " { 'x' : 1 , 'all' : { 't' : { 'rows' : [ [ 'v' ] ] , 'columns' : [ 'a' ] } "
		     "} }\n" },
		{ 0, "{'all':{'t':{'columns':['a'],'rows':[[1],[1,2]]}}}" },
		{ 0, "{'all':{'t':{'columns':['a','a'],'rows':[[1,2]]}}}" },
		{ 0, "{'all':{'t':{'columns':['a'],'rows':[[1.5]]}}}" },
		{ 0, "{'all':{'t':{'rows':[[1]]}}}" },
		{ -1, "{'all':{'t':{'columns':['a'],'rows':[[1]],'rows':[[2]]}}}" },
		{ -1, "{'all':{'t':{'columns':['a'],'rows':[[1],]}}}" },
		{ -1, "{'all':{'t':{'columns':['a'],'rows':[[1][2]]}}}" },
		{ -1, "{'all':{'t':{'columns':['a'],'rows':[[1]]}}} {}" },
		{ -1, "{'all':{'t':{'columns':['a'],'rows':[[1]]}}" },
	};

	ARRAY_EACH(one, cases) {
		if (parsed_rows(f, one->text) != one->rows)
			give_up("misread", one->text);
	}
}

int main(void)
{
	return RUN(CASE(a_migration_is_whole_or_nothing_and_keeps_old_seals),
		   CASE(wrong_bytes_never_get_a_name_in_the_store),
		   CASE(a_damaged_file_is_found_and_put_right),
		   CASE(a_batch_is_stored_only_at_its_commit_and_puts_damage_right),
		   CASE(tables_are_read_in_any_layout_but_only_from_sound_json),
		   CASE(an_abandoned_entry_leaves_no_row),
		   CASE(a_row_cannot_be_committed_without_its_seal),
		   CASE(a_build_is_recalled_only_for_the_same_key_and_intact_bytes));
}
