#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "ledger/bundle.h"
#include "ledger/run_inputs.h"

const char *const bundle_context[] = { "download", "build", "build_input", NULL };

struct packing {
	struct arena arena;
	const struct lab *lab;
	struct run_inputs run_inputs;
	struct buf transcript, index;
	struct artifacts files;
	struct archive *archive;
};

static void packing_free(struct packing *packing)
{
	archive_write_free(packing->archive);
	buf_free(&packing->transcript);
	buf_free(&packing->index);
	run_inputs_free(&packing->run_inputs);
	arena_free(&packing->arena);
}

int bundle_transcript(const struct lab *lab, int64_t run, struct buf *out, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct transcript transcript;
	struct digest origin;
	struct rows rows;

	if (db_select(lab->db, &arena, "run.entry", PARAMS(value_integer(run)), &rows, err) < 0)
		return -1;
	origin = rows_digest(&rows, rows.at, "transcript");
	if (origin.hex[0])
		return store_read(lab, &origin, out, err);
	if (transcript_read(&arena, lab->db, rows_integer(&rows, rows.at, "entry"), &transcript,
			    err) < 0)
		return -1;
	transcript_write(&transcript, out);
	return 0;
}

static int choose_files(struct packing *packing, bool with_inputs, struct err *err)
{
	VEC_EACH(ref, &packing->run_inputs.items) {
		const struct artifact *file = &ref->item->artifact;
		bool is_input = ref->item->role == ROLE_INPUT;

		if (ref->item->role == ROLE_BUILT || (is_input && !with_inputs))
			continue;
		if (store_verify(packing->lab, &file->digest, err) < 0) {
			err_prepend(err, "%s", file->name ? file->name : "an input");
			return err_hint(err, is_input ? "'pinlab reproduce' fetches it again"
						      : "restore it from a copy");
		}
		*VEC_PUSH(&packing->arena, &packing->files) = *file;
		packing->files.at[packing->files.len - 1].size =
			store_size(packing->lab, &file->digest);
	}
	return 0;
}

static void add_row(struct arena *arena, struct table *table, struct params cells)
{
	memcpy(rows_add(arena, &table->rows), cells.at, cells.len * sizeof *cells.at);
}

/* The run's inputs as rows, which the importer adds to tables of the same names. */
static void write_context(struct arena *arena, const struct run_inputs *run_inputs,
			  struct json_writer *writer)
{
	struct table all[] = { { "artifact" }, { "download" }, { "build" }, { "build_input" } };
	struct table *artifacts = &all[0], *downloads = &all[1], *builds = &all[2],
		     *inputs = &all[3];

	artifacts->rows.columns = text_split(arena, "sha256 size kind name", " ");
	downloads->rows.columns = text_split(arena, "sha256 address commit_id", " ");
	builds->rows.columns = text_split(arena, "sha256 recipe", " ");
	inputs->rows.columns = text_split(arena, "recipe position sha256", " ");
	VEC_EACH(ref, &run_inputs->items) {
		const struct run_input *item = ref->item;
		struct value sha256 = value_text(item->artifact.digest.hex);

		add_row(arena, artifacts,
			PARAMS(sha256, value_integer((int64_t)item->artifact.size),
			       value_text(item->artifact.kind), value_text(item->artifact.name)));
		VEC_EACH(row, &item->downloads)
			*VEC_PUSH(arena, &downloads->rows) = *row;
		if (item->build_key)
			add_row(arena, builds, PARAMS(sha256, value_text(item->build_key)));
		VEC_EACH(input, &item->inputs)
			add_row(arena, inputs,
				PARAMS(value_text(item->build_key),
				       value_integer(input - item->inputs.at + 1),
				       value_text(input->item->artifact.digest.hex)));
	}
	tables_write_json(&(struct tables){ all, ARRAY_LEN(all) }, writer, "context");
}

static void make_index(struct packing *packing)
{
	struct digest transcript = digest_bytes(packing->transcript.data, packing->transcript.len);
	struct json_writer writer = { &packing->index };

	json_write_open(&writer, NULL, '{');
	write_context(&packing->arena, &packing->run_inputs, &writer);
	json_write_open(&writer, "files", '[');
	VEC_EACH(file, &packing->files)
		json_write_value(&writer, NULL, json_text(file->digest.hex));
	json_write_close(&writer, ']');
	json_write_value(&writer, "format", json_integer(BUNDLE_FORMAT));
	json_write_value(&writer, "run", json_text(transcript.hex));
	json_write_close(&writer, '}');
}

/* The run has its own seal, so a copy of a lab without the key can still pass it on. */
static int sign_index(const struct packing *packing, struct signature *signature, struct err *err)
{
	const struct buf *index = &packing->index;

	if (key_is_readable(packing->lab))
		return key_sign(packing->lab, index->data, index->len, signature, err);
	log_warning("the lab's private key cannot be read, so a throw-away key signs the bundle; "
		    "the run keeps its maker's signature");
	return key_sign_once(index->data, index->len, signature, err);
}

static int write_failure(const struct packing *packing, struct err *err)
{
	errno = archive_errno(packing->archive);
	return err_sys(err, "cannot write the bundle");
}

static int begin_member(struct packing *packing, const char *name, uint64_t size, struct err *err)
{
	struct archive_entry *entry = mem_check(archive_entry_new());
	int code;

	archive_entry_copy_pathname(entry, name);
	archive_entry_set_mode(entry, S_IFREG | 0444);
	archive_entry_set_size(entry, (la_int64_t)size);
	code = archive_write_header(packing->archive, entry);
	archive_entry_free(entry);
	return code == ARCHIVE_OK ? 0 : write_failure(packing, err);
}

static int add_text(struct packing *packing, const char *name, const struct buf *text,
		    struct err *err)
{
	if (begin_member(packing, name, text->len, err) < 0)
		return -1;
	return archive_write_data(packing->archive, text->data, text->len) < 0
		       ? write_failure(packing, err)
		       : 0;
}

static int add_file(struct packing *packing, const struct artifact *file, struct err *err)
{
	const char *path = store_path(&packing->arena, packing->lab, &file->digest);
	AUTO(close_fd) int fd = file_open(path, O_RDONLY, err);
	char block[FILE_BLOCK];
	ssize_t got;

	if (fd < 0 ||
	    begin_member(packing, arena_printf(&packing->arena, "store/%s", file->digest.hex),
			 file->size, err) < 0)
		return -1;
	while ((got = read(fd, block, sizeof block)) > 0) {
		if (archive_write_data(packing->archive, block, (size_t)got) < 0)
			return write_failure(packing, err);
		if (interrupt_check(err) < 0)
			return -1;
	}
	return got < 0 ? err_sys(err, "cannot read %s", path) : 0;
}

int bundle_write(const struct lab *lab, int64_t run, bool with_inputs, int fd, struct err *err)
{
	AUTO(packing_free)
	struct packing packing = { .lab = lab, .archive = mem_check(archive_write_new()) };
	AUTO(buf_free) struct buf signed_by = { 0 };
	struct signature signature;

	if (bundle_transcript(lab, run, &packing.transcript, err) < 0 ||
	    run_inputs_load(&packing.run_inputs, lab->db, run, err) < 0 ||
	    choose_files(&packing, with_inputs, err) < 0)
		return -1;
	make_index(&packing);
	if (sign_index(&packing, &signature, err) < 0)
		return -1;
	buf_printf(&signed_by, "%s %s\n", signature.key.hex, signature.hex);
	archive_write_set_format_gnutar(packing.archive);
	if (archive_write_open_fd(packing.archive, fd) != ARCHIVE_OK)
		return write_failure(&packing, err);
	if (add_text(&packing, "bundle.json", &packing.index, err) < 0 ||
	    add_text(&packing, "bundle.sig", &signed_by, err) < 0 ||
	    add_text(&packing, "run.json", &packing.transcript, err) < 0)
		return -1;
	VEC_EACH(file, &packing.files) {
		if (add_file(&packing, file, err) < 0)
			return -1;
	}
	return archive_write_close(packing.archive) == ARCHIVE_OK ? 0
								  : write_failure(&packing, err);
}
