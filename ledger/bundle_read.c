#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "ledger/bundle.h"

enum {
	TAR_BLOCK = 512
};

struct unpacking {
	struct bundle *bundle;
	const struct limit *limits;
	int fd;
	struct archive *archive;
	uint64_t end, total; /* of the last member's bytes, and of all members' sizes */
	struct buf index, signature;
	json_t *json;
};

static void unpacking_free(struct unpacking *unpacking)
{
	archive_read_free(unpacking->archive);
	close_fd(&unpacking->fd);
	buf_free(&unpacking->index);
	buf_free(&unpacking->signature);
	json_release(&unpacking->json);
}

/* No hash covers what tar puts between members and after the last. */
static bool is_zero_until(const struct unpacking *unpacking, uint64_t until)
{
	static const char zeros[FILE_BLOCK];
	char block[FILE_BLOCK];
	ssize_t got = 0;

	for (uint64_t at = unpacking->end; at < until; at += (uint64_t)got) {
		got = pread(unpacking->fd, block, until - at < FILE_BLOCK ? until - at : FILE_BLOCK,
			    (off_t)at);
		if (got <= 0 || memcmp(block, zeros, (size_t)got) != 0)
			return got == 0;
	}
	return true;
}

/* Reads the next member, which must be `name`, into `text` or else into `fd`. */
static int read_member(struct unpacking *unpacking, const char *name, const struct limit *limit,
		       struct buf *text, int fd, struct artifact *file, struct err *err)
{
	AUTO(hasher_free) struct hasher hasher = hasher_new();
	struct archive_entry *entry;
	char block[FILE_BLOCK];
	uint64_t start;
	la_ssize_t got;

	if (archive_read_next_header(unpacking->archive, &entry) != ARCHIVE_OK ||
	    !text_equal(archive_entry_pathname(entry), name) ||
	    archive_entry_filetype(entry) != AE_IFREG || archive_entry_sparse_count(entry) > 0)
		return err_set(err, ERR_INPUT, "%s is missing, or its header is damaged", name);
	start = (uint64_t)archive_read_header_position(unpacking->archive);
	if (!is_zero_until(unpacking, start))
		return err_set(err, ERR_INPUT, "the padding before %s was changed", name);
	file->size = (uint64_t)archive_entry_size(entry);
	unpacking->end = start + TAR_BLOCK + file->size;
	unpacking->total += file->size;
	if (limit_check(limit, file->size, err) < 0 ||
	    limit_check(&unpacking->limits[LIMIT_IMAGE_SIZE], unpacking->total, err) < 0)
		return err_wrap(err, "%s", name);
	while ((got = archive_read_data(unpacking->archive, block, sizeof block)) > 0) {
		hasher_add(&hasher, block, (size_t)got);
		if (text)
			buf_add(text, block, (size_t)got);
		if ((!text && file_write_all(fd, block, (size_t)got, err) < 0) ||
		    interrupt_check(err) < 0)
			return -1;
	}
	file->digest = hasher_finish(&hasher);
	return got < 0 ? err_set(err, ERR_INPUT, "%s is cut short", name) : 0;
}

static int read_index(struct unpacking *unpacking, struct err *err)
{
	const struct limit *limit = &unpacking->limits[LIMIT_FILE_SIZE];
	struct bundle *bundle = unpacking->bundle;
	const struct buf *index = &unpacking->index;
	struct signature signature;
	struct artifact ignored;
	json_int_t format;
	struct strs words;

	if (read_member(unpacking, "bundle.json", limit, &unpacking->index, -1, &ignored, err) <
		    0 ||
	    !(unpacking->json = tables_parse(&bundle->arena, "bundle.json", index, "context",
					     &bundle->context, err)))
		return -1;
	format = json_integer_value(json_object_get(unpacking->json, "format"));
	if (format > BUNDLE_FORMAT) {
		err_fill(err, ERR_INPUT,
			 "bundle.json has format %lld and this pinlab reads up to %d", format,
			 BUNDLE_FORMAT);
		return err_hint(err, "use a newer pinlab");
	}
	if (read_member(unpacking, "bundle.sig", limit, &unpacking->signature, -1, &ignored, err) <
	    0)
		return -1;
	words = text_split(&bundle->arena, buf_text(&unpacking->signature), " ");
	if (words.len != 2 || !signature_parse(words.at[0], words.at[1], &signature) ||
	    !text_equal(buf_text(&unpacking->signature),
			arena_printf(&bundle->arena, "%s %s\n", words.at[0], words.at[1])) ||
	    !key_verify(&signature, buf_text(index), index->len))
		return err_set(err, ERR_INPUT,
			       "bundle.json does not match the signature in bundle.sig");
	bundle->exporter = signature.key;
	if (bundle->context.len == 0)
		return err_set(err, ERR_INPUT, "bundle.json has no readable context");
	return 0;
}

static const char *path_of(struct arena *arena, const struct bundle *bundle, const char *hash)
{
	return arena_printf(arena, "%s/store/%s", bundle->dir, hash);
}

static int unpack(struct unpacking *unpacking, const char *name, const char *hash,
		  struct artifact *file, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(close_fd) int fd = -1;
	const char *path;

	if (!hash || !text_is_hex(hash, DIGEST_HEX_LEN, DIGEST_HEX_LEN))
		return err_set(err, ERR_INPUT, "bundle.json has no hash for %.80s", name);
	path = path_of(&arena, unpacking->bundle, hash);
	if ((fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444)) < 0)
		return errno == EEXIST ? err_set(err, ERR_INPUT, "bundle.json lists %s twice", hash)
				       : err_sys(err, "cannot create %s", path);
	if (read_member(unpacking, name, &unpacking->limits[LIMIT_DOWNLOAD_SIZE], NULL, fd, file,
			err) < 0)
		return -1;
	return strcmp(file->digest.hex, hash) == 0
		       ? 0
		       : err_set(err, ERR_INPUT, "%s does not match its hash", name);
}

static int unpack_all(struct unpacking *unpacking, const struct lab *lab, struct err *err)
{
	struct bundle *bundle = unpacking->bundle;
	AUTO(arena_free) struct arena scratch = { 0 };
	struct arena *arena = &bundle->arena;
	struct strs hashes;

	bundle->transcript = (struct artifact){ .kind = "transcript", .name = "run.json" };
	if (read_index(unpacking, err) < 0 ||
	    unpack(unpacking, "run.json", json_get_text(unpacking->json, "run"),
		   &bundle->transcript, err) < 0)
		return -1;
	hashes = json_to_strs(&scratch, json_object_get(unpacking->json, "files"));
	json_release(&unpacking->json);
	buf_free(&unpacking->index);
	VEC_EACH(hash, &hashes) {
		if (unpack(unpacking, path_join(&scratch, "store", *hash), *hash,
			   VEC_PUSH(arena, &bundle->files), err) < 0)
			return -1;
	}
	if (!is_zero_until(unpacking, UINT64_MAX))
		return err_set(err, ERR_INPUT, "the padding at its end was changed");
	if (transcript_load(arena, path_of(arena, bundle, bundle->transcript.digest.hex),
			    lab->settings, &bundle->run, err) < 0) {
		err_prepend(err, "run.json");
		return err_blame_input(err);
	}
	return tables_get(&bundle->run.tables, "run")->len == 1
		       ? 0
		       : err_set(err, ERR_INPUT, "run.json holds no run");
}

int bundle_open(struct bundle *bundle, const struct lab *lab, const char *path, struct err *err)
{
	AUTO(unpacking_free)
	struct unpacking unpacking = { bundle, lab->settings->limits, -1,
				       mem_check(archive_read_new()) };

	if (!file_is_regular(path))
		return err_set(err, ERR_INPUT, "there is no file %s; check the path", path);
	if ((unpacking.fd = file_open(path, O_RDONLY, err)) < 0)
		return err_blame_input(err);
	bundle->dir = lab_temporary(&bundle->arena, lab);
	if (dir_create(path_of(&bundle->arena, bundle, ""), err) < 0)
		return -1;
	archive_read_support_format_tar(unpacking.archive);
	if (archive_read_open_fd(unpacking.archive, unpacking.fd, FILE_BLOCK) != ARCHIVE_OK)
		return err_set(err, ERR_INPUT,
			       "%s is no bundle, or the header of its bundle.json is damaged; "
			       "'pinlab export' writes one",
			       path);
	if (unpack_all(&unpacking, lab, err) == 0)
		return 0;
	if (err->kind == ERR_INPUT && !err->has_hint)
		err_append(err, "get the bundle again");
	return err_wrap(err, "%s", path);
}

/* They were hashed as they were unpacked. */
int bundle_store_files(struct bundle *bundle, const struct lab *lab, struct err *err)
{
	AUTO(store_batch_free) struct store_batch batch = { lab };

	VEC_EACH(file, &bundle->files)
		store_batch_add(&batch, path_of(&batch.arena, bundle, file->digest.hex),
				&file->digest);
	store_batch_add(&batch, path_of(&batch.arena, bundle, bundle->transcript.digest.hex),
			&bundle->transcript.digest);
	return store_batch_commit(&batch, err);
}

void bundle_free(struct bundle *bundle)
{
	struct err ignored;

	if (bundle->dir)
		dir_remove(bundle->dir, &ignored);
	arena_free(&bundle->arena);
}
