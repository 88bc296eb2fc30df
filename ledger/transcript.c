#include "ledger/transcript.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"

enum {
	TRANSCRIPT_FORMAT = 1
};

/* The header is the one row of a table called "entry". */
static bool take_header(const struct rows *rows, struct entry_header *header)
{
	const struct row *row = rows->len == 1 ? rows->at : NULL;
	const char *previous = rows_text(rows, row, "previous"),
		   *seal = rows_text(rows, row, "seal");

	*header = (struct entry_header){ row ? rows_integer(rows, row, "entry") : 0,
					 rows_text(rows, row, "kind"),
					 rows_text(rows, row, "recorded_at"),
					 rows_text(rows, row, "pinlab"),
					 .tables = rows_text(rows, row, "tables") };
	return header->kind && header->recorded_at && header->pinlab && header->tables && seal &&
	       digest_parse(seal, &header->seal) && strcmp(seal, header->seal.hex) == 0 &&
	       (!previous || (digest_parse(previous, &header->previous) &&
			      strcmp(previous, header->previous.hex) == 0)) &&
	       signature_parse(rows_text(rows, row, "key"), rows_text(rows, row, "signature"),
			       &header->signature);
}

int transcript_read(struct arena *arena, struct db *db, int64_t entry,
		    struct transcript *transcript, struct err *err)
{
	struct rows header;

	if (db_select_entry(db, arena, "entry", entry, &header, err) < 0 ||
	    tables_read(arena, db, entry, &transcript->tables, err) < 0)
		return -1;
	return take_header(&header, &transcript->header)
		       ? 0
		       : err_set(err, ERR_INTEGRITY, "its row in the table entry is damaged");
}

const char *transcript_summary(struct arena *arena, const struct transcript *transcript)
{
	struct strs words = { 0 };

	VEC_EACH(table, &transcript->tables) {
		struct digest hash = rows_hash(&table->rows, NULL);

		strs_add(arena, &words, arena_printf(arena, "%s:%s", table->name, hash.hex));
	}
	strs_sort(&words);
	return strs_join(arena, &words, " ");
}

struct digest transcript_seal(const struct transcript *transcript)
{
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(hasher_free) struct hasher hasher = hasher_new();
	const struct entry_header *header = &transcript->header;

	hasher_add_text(&hasher, "pinlab seal 1");
	hasher_add_text(&hasher, header->previous.hex);
	hasher_add_text(&hasher, arena_printf(&arena, "%" PRId64, header->number));
	hasher_add_text(&hasher, header->kind);
	hasher_add_text(&hasher, header->recorded_at);
	hasher_add_text(&hasher, header->pinlab);
	hasher_add_text(&hasher, header->signature.key.hex);
	hasher_add_text(&hasher, header->tables);
	return hasher_finish(&hasher);
}

const char *transcript_message(struct arena *arena, const struct digest *seal)
{
	return arena_printf(arena, "pinlab seal %s", seal->hex);
}

/* Adds the name of each table that one summary has and the other does not have so. */
static void add_changed(struct arena *arena, const char *one, const char *other, struct strs *names)
{
	struct strs words = text_split(arena, one, " ");

	VEC_EACH(word, &words) {
		const char *name = arena_copy(arena, *word, strcspn(*word, ":"));

		if (!strstr(other, *word))
			strs_add_unique(arena, names, name);
	}
}

int transcript_verify(const struct transcript *transcript, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const struct entry_header *header = &transcript->header;
	const char *message = transcript_message(&arena, &header->seal);
	const char *summary = transcript_summary(&arena, transcript);
	struct digest seal = transcript_seal(transcript);
	struct strs changed = { 0 };

	if (!digest_equal(&seal, &header->seal))
		return err_set(err, ERR_INTEGRITY, "its row in the table entry was changed");
	if (!key_verify(&header->signature, message, strlen(message)))
		return err_set(err, ERR_INTEGRITY, "its signature in the table entry is wrong");
	if (strcmp(summary, header->tables) == 0)
		return 0;
	add_changed(&arena, summary, header->tables, &changed);
	add_changed(&arena, header->tables, summary, &changed);
	return err_set(err, ERR_INTEGRITY, "a row was changed, added or deleted in the table%s %s",
		       text_plural(changed.len), strs_join(&arena, &changed, ", "));
}

static struct table header_table(struct arena *arena, const struct entry_header *header)
{
	struct table table = { "entry" };

	table.rows.columns = text_split(
		arena, "entry kind recorded_at pinlab previous seal key signature tables", " ");
	rows_add_texts(arena, &table.rows,
		       WORDS(NULL, header->kind, header->recorded_at, header->pinlab,
			     digest_or_null(&header->previous), header->seal.hex,
			     header->signature.key.hex, header->signature.hex, header->tables));
	table.rows.at->cell[0] = value_integer(header->number);
	return table;
}

void transcript_write(const struct transcript *transcript, struct buf *out)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct json_writer writer = { out };
	struct tables all = { 0 };

	VEC_EACH(table, &transcript->tables)
		*VEC_PUSH(&arena, &all) = *table;
	*VEC_PUSH(&arena, &all) = header_table(&arena, &transcript->header);
	json_write_open(&writer, NULL, '{');
	json_write_value(&writer, "format", json_integer(TRANSCRIPT_FORMAT));
	tables_write_json(&all, &writer, "tables");
	json_write_close(&writer, '}');
}

int transcript_load(struct arena *arena, const char *path, const struct settings *settings,
		    struct transcript *transcript, struct err *err)
{
	AUTO(buf_free) struct buf text = { 0 };
	AUTO(json_release) json_t *rest = NULL;
	struct tables all;

	if (file_read(path, &settings->limits[LIMIT_LOCK_SIZE], &text, err) < 0 ||
	    !(rest = tables_parse(arena, "the run", &text, "tables", &all, err)))
		return -1;
	buf_free(&text);
	if (json_integer_value(json_object_get(rest, "format")) != TRANSCRIPT_FORMAT ||
	    !take_header(tables_get(&all, "entry"), &transcript->header))
		return err_set(err, ERR_INTEGRITY, "it is no transcript that this pinlab reads");
	transcript->tables = (struct tables){ 0 };
	VEC_EACH(table, &all) {
		if (strcmp(table->name, "entry") != 0)
			*VEC_PUSH(arena, &transcript->tables) = *table;
	}
	return transcript_verify(transcript, err);
}
