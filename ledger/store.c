#include "ledger/store.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"

#define FOREIGN_LIST "store/.pinlab-keep"

enum {
	FEW_FILES = 64 /* to sync each costs less than to sync the file system, with others' data */
};

struct artifact artifact_of_row(const struct rows *rows, const struct row *row)
{
	struct artifact artifact = { rows_digest(rows, row, "sha256"),
				     (uint64_t)rows_integer(rows, row, "size"),
				     rows_text(rows, row, "kind"), rows_text(rows, row, "name") };

	return artifact;
}

char *store_path(struct arena *arena, const struct lab *lab, const struct digest *digest)
{
	return arena_printf(arena, "%s/store/%s", lab->dir, digest->hex);
}

bool store_has(const struct lab *lab, const struct digest *digest)
{
	AUTO(arena_free) struct arena arena = { 0 };

	return file_exists(store_path(&arena, lab, digest));
}

uint64_t store_size(const struct lab *lab, const struct digest *digest)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct stat st;

	return stat(store_path(&arena, lab, digest), &st) < 0 ? 0 : (uint64_t)st.st_size;
}

int store_verify(const struct lab *lab, const struct digest *want, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct digest got;

	if (!store_has(lab, want))
		return err_set(err, ERR_INTEGRITY, "artifact %s is not in the store", want->hex);
	if (digest_file(store_path(&arena, lab, want), &got, err) < 0)
		return -1;
	if (!digest_equal(&got, want))
		return err_set(err, ERR_INTEGRITY, "artifact %s in the store now hashes to %s",
			       want->hex, got.hex);
	return 0;
}

int store_read(const struct lab *lab, const struct digest *want, struct buf *out, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };

	if (store_verify(lab, want, err) < 0)
		return -1;
	return file_read(store_path(&arena, lab, want), &lab->settings->limits[LIMIT_LOCK_SIZE],
			 out, err);
}

int store_adopt(const struct lab *lab, const char *path, struct artifact *artifact, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(close_fd) int fd = file_open(path, O_RDONLY, err);
	struct digest got;
	struct stat st;

	if (fd < 0 || digest_fd(fd, &got, err) < 0)
		return -1;
	if (artifact->digest.hex[0] && !digest_equal(&got, &artifact->digest))
		return err_set(err, ERR_INTEGRITY, "its SHA-256 is %s, but %s is pinned", got.hex,
			       artifact->digest.hex);
	if (fstat(fd, &st) < 0)
		return err_sys(err, "cannot read %s", path);
	/* One that is there already keeps its mode and its owner. */
	if (store_verify(lab, &got, err) == 0)
		unlink(path);
	else if (file_publish(fd, path, store_path(&arena, lab, &got), err) < 0)
		return -1;
	fchmod(fd, st.st_mode & 0444);
	artifact->digest = got;
	artifact->size = (uint64_t)st.st_size;
	return 0;
}

int store_put(const struct lab *lab, const void *bytes, size_t size, struct artifact *artifact,
	      struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *path = lab_temporary(&arena, lab);

	artifact->digest = digest_bytes(bytes, size);
	artifact->size = size;
	if (store_verify(lab, &artifact->digest, err) == 0)
		return 0;
	if (file_write(path, bytes, size, 0644, err) < 0)
		return -1;
	return store_adopt(lab, path, artifact, err);
}

static bool is_wanted(const struct store_batch *batch, const struct digest *digest)
{
	struct err ignored;

	return !map_get(&batch->digests, digest->hex) &&
	       store_verify(batch->lab, digest, &ignored) < 0;
}

static void stage(struct store_batch *batch, const char *path, const struct digest *digest)
{
	*VEC_PUSH(&batch->arena, &batch->files) = (struct staged_file){ path, *digest };
	map_put(&batch->arena, &batch->digests, arena_strdup(&batch->arena, digest->hex), batch);
}

void store_batch_add(struct store_batch *batch, const char *path, const struct digest *digest)
{
	if (is_wanted(batch, digest))
		stage(batch, path, digest);
}

int store_batch_put(struct store_batch *batch, const void *bytes, size_t size,
		    struct artifact *artifact, struct err *err)
{
	const char *path;

	artifact->digest = digest_bytes(bytes, size);
	artifact->size = size;
	if (!is_wanted(batch, &artifact->digest))
		return 0;
	path = lab_temporary(&batch->arena, batch->lab);
	if (file_write(path, bytes, size, 0444, err) < 0)
		return -1;
	stage(batch, path, &artifact->digest);
	return 0;
}

static int flush_batch(const struct store_batch *batch, struct err *err)
{
	bool is_few = batch->files.len <= FEW_FILES;

	VEC_EACH(file, &batch->files) {
		AUTO(close_fd) int fd = file_open(file->path, O_RDONLY, err);

		if (fd < 0)
			return -1;
		if (!is_few)
			return syncfs(fd) < 0 ? err_sys(err, "cannot write to the disk") : 0;
		if (file_flush(fd, err) < 0)
			return err_wrap(err, "cannot save %s", file->path);
	}
	return 0;
}

int store_batch_commit(struct store_batch *batch, struct err *err)
{
	if (batch->files.len == 0)
		return 0;
	if (flush_batch(batch, err) < 0)
		return -1;
	VEC_EACH(file, &batch->files) {
		AUTO(arena_free) struct arena arena = { 0 };
		const char *path = store_path(&arena, batch->lab, &file->digest);

		if (rename(file->path, path) < 0)
			return err_sys(err, "cannot save %s", path);
		if (interrupt_check(err) < 0)
			return -1;
	}
	batch->files.len = 0;
	return dir_flush(path_join(&batch->arena, batch->lab->dir, "store"), err);
}

void store_batch_free(struct store_batch *batch)
{
	arena_free(&batch->arena);
}

int store_note_foreign(const struct lab *lab, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *store = path_join(&arena, lab->dir, "store"), *text;
	struct strs names = { 0 }, foreign = { 0 };

	if (text_equal(path_base(lab->dir), LAB_DEFAULT) || !file_is_dir(store))
		return 0;
	if (dir_list(&arena, store, &names, err) < 0)
		return -1;
	VEC_EACH(name, &names) {
		if (text_is_hex(*name, DIGEST_HEX_LEN, DIGEST_HEX_LEN))
			strs_add(&arena, &foreign, *name);
	}
	if (foreign.len == 0)
		return 0;
	text = arena_printf(&arena, "%s\n", strs_join(&arena, &foreign, "\n"));
	return file_replace(path_join(&arena, lab->dir, FOREIGN_LIST), text, strlen(text), err);
}

struct strs store_foreign(struct arena *arena, const struct lab *lab)
{
	return text_split(arena, file_peek(arena, path_join(arena, lab->dir, FOREIGN_LIST)), "\n");
}

bool store_looks_adopted(const struct lab *lab, const struct digest *digest)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct err ignored;
	struct stat st;

	return lstat(store_path(&arena, lab, digest), &st) == 0 && S_ISREG(st.st_mode) &&
	       !(st.st_mode & 0222) && store_verify(lab, digest, &ignored) == 0;
}
