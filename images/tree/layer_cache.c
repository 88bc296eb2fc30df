#include "images/tree/layer_cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "images/tree/holes.h"

/* In the index, this is followed by the path, link, target and hash, and then the attributes. */
struct fixed_part {
	uint64_t size;
	int64_t mtime;
	uint32_t mode, uid, gid, major, minor, xattrs;
};

enum {
	FIXED_TEXTS = 4
};

struct trailer {
	uint64_t index_size, count, rules;
	char index_hash[DIGEST_HEX_LEN];
};

static int spend(struct budget *budget, const struct cost *cost, struct err *err)
{
	uint64_t bytes = atomic_fetch_add(&budget->bytes, cost->bytes) + cost->bytes;
	uint64_t entries = atomic_fetch_add(&budget->entries, cost->entries) + cost->entries;

	/* One huge size could make the sum wrap around. */
	if (limit_check(&budget->limits[LIMIT_IMAGE_SIZE],
			bytes < cost->bytes ? cost->bytes : bytes, err) < 0)
		return -1;
	return limit_check(&budget->limits[LIMIT_IMAGE_ENTRIES], entries, err);
}

static int charge(struct layer_cache *cache, const struct cost *cost, struct err *err)
{
	struct budget *budget = cache->budget;

	cache->spent.bytes += cost->bytes;
	cache->spent.entries += cost->entries;
	if (spend(budget, cost, err) < 0)
		return -1;
	if (!cache->is_dry_run &&
	    atomic_fetch_add(&budget->written, cost->bytes) + cost->bytes > budget->allowance)
		return err_set(err, ERR_INPUT, "it is too large to unpack before it is surveyed");
	return interrupt_check(err);
}

int layer_cache_create(struct layer_cache *cache, const char *path, struct budget *budget,
		       struct err *err)
{
	const int flags = O_WRONLY | O_CREAT | O_TRUNC;

	*cache = (struct layer_cache){ -1, budget, .is_dry_run = !path, .index_fd = -1,
				       .index_hasher = hasher_new() };
	if (!path)
		return 0;
	buf_printf(&cache->index_path, "%s.index", path);
	if ((cache->fd = file_open(path, flags, err)) >= 0)
		cache->index_fd = file_open(cache->index_path.data, flags, err);
	return cache->index_fd < 0 ? -1 : 0;
}

/* Names and attributes count toward an image's size. */
static int flush_index(struct layer_cache *cache, struct err *err)
{
	size_t size = cache->index.len;

	cache->index.len = 0;
	cache->index_size += size;
	if (charge(cache, &(struct cost){ size }, err) < 0)
		return -1;
	if (cache->is_dry_run)
		return 0;
	hasher_add(&cache->index_hasher, cache->index.data, size);
	return file_write_all(cache->index_fd, cache->index.data, size, err);
}

static void put_text(struct buf *index, const char *text)
{
	buf_add(index, text ? text : "", text ? strlen(text) + 1 : 1);
}

static int end_file(struct layer_cache *cache, struct err *err)
{
	struct digest digest;

	if (!cache->hasher.context)
		return 0;
	if (layer_cache_write(cache, NULL, cache->file_end - cache->size, err) < 0)
		return -1;
	digest = hasher_finish(&cache->hasher);
	memcpy(cache->index.data + cache->digest_at, digest.hex, DIGEST_HEX_LEN);
	hasher_free(&cache->hasher);
	cache->hasher.context = NULL;
	return 0;
}

int layer_cache_add(struct layer_cache *cache, const struct member *member, struct err *err)
{
	const struct inode *inode = &member->inode;
	bool has_bytes = S_ISREG(inode->mode) && !member->link;
	struct fixed_part fixed = { has_bytes ? inode->size : 0,
				    inode->mtime,
				    inode->mode,
				    inode->uid,
				    inode->gid,
				    inode->major,
				    inode->minor,
				    (uint32_t)inode->xattrs.len };

	if (end_file(cache, err) < 0 || charge(cache, &(struct cost){ fixed.size, 1 }, err) < 0 ||
	    (cache->index.len >= FILE_BLOCK && flush_index(cache, err) < 0))
		return -1;
	cache->count++;
	buf_add(&cache->index, &fixed, sizeof fixed);
	put_text(&cache->index, member->path);
	put_text(&cache->index, member->link);
	put_text(&cache->index, inode->target);
	cache->digest_at = cache->index.len;
	buf_printf(&cache->index, "%*s%c", has_bytes ? DIGEST_HEX_LEN : 0, "", '\0');
	VEC_EACH(xattr, &inode->xattrs) {
		put_text(&cache->index, xattr->name);
		buf_add(&cache->index, &xattr->size, sizeof xattr->size);
		buf_add(&cache->index, xattr->value, xattr->size);
	}
	cache->file_end = cache->size + fixed.size;
	if (has_bytes && !cache->is_dry_run)
		cache->hasher = hasher_new();
	return 0;
}

int layer_cache_write(struct layer_cache *cache, const void *bytes, size_t size, struct err *err)
{
	static const char zeros[FILE_BLOCK];

	if (size > cache->file_end - cache->size)
		return err_set(err, ERR_INPUT, "it holds more bytes than its size says");
	cache->size += size;
	if (bytes && !bytes_are_zeros(bytes, size)) {
		hasher_add(&cache->hasher, bytes, size);
		return file_write_all(cache->fd, bytes, size, err);
	}
	if (size > 0 && lseek(cache->fd, (off_t)size, SEEK_CUR) < 0)
		return err_sys(err, "cannot write");
	for (size_t part; size > 0 && !interrupt_signal(); size -= part)
		hasher_add(&cache->hasher, zeros, part = size < sizeof zeros ? size : sizeof zeros);
	return interrupt_check(err);
}

void layer_cache_lose(struct layer_cache *cache, const char *what, const char *path)
{
	if (cache->loss.len == 0)
		buf_printf(&cache->loss, "%s, as at %s", what, path);
}

int layer_cache_finish(struct layer_cache *cache, struct digest *digest, struct err *err)
{
	struct trailer trailer = { .count = cache->count, .rules = cache->rules };
	struct digest hash;

	if (end_file(cache, err) < 0)
		return -1;
	put_text(&cache->index, cache->control.data);
	put_text(&cache->index, cache->scripts.data);
	put_text(&cache->index, cache->loss.data);
	trailer.index_size = cache->index_size + cache->index.len;
	buf_add(&cache->index, &trailer, offsetof(struct trailer, index_hash));
	if (cache->is_dry_run)
		return flush_index(cache, err);
	if (flush_index(cache, err) < 0 || file_append(cache->fd, cache->index_path.data, err) < 0)
		return -1;
	hash = hasher_finish(&cache->index_hasher);
	if (digest)
		*digest = hash;
	return file_write_all(cache->fd, hash.hex, DIGEST_HEX_LEN, err);
}

void layer_cache_free(struct layer_cache *cache)
{
	if (cache->index_path.data) {
		close_fd(&cache->fd);
		close_fd(&cache->index_fd);
		unlink(cache->index_path.data);
	}
	hasher_free(&cache->index_hasher);
	buf_free(&cache->index_path);
	hasher_free(&cache->hasher);
	buf_free(&cache->index);
	buf_free(&cache->control);
	buf_free(&cache->scripts);
	buf_free(&cache->loss);
}

/* The index has passed its hash, so these need no bounds. An empty text stands for NULL. */
static const char *take_text(const char **at)
{
	const char *text = *at;

	*at += strlen(text) + 1;
	return text[0] ? text : NULL;
}

static void take_member(struct arena *arena, const char **at, struct member *member)
{
	struct inode *inode = &member->inode;
	struct fixed_part fixed;

	memcpy(&fixed, *at, sizeof fixed);
	*at += sizeof fixed;
	*inode = (struct inode){ fixed.mode,  fixed.uid,   fixed.gid,	      fixed.major,
				 fixed.minor, fixed.mtime, .size = fixed.size };
	member->path = *at;
	take_text(at);
	member->link = take_text(at);
	inode->target = take_text(at);
	inode->sha256 = take_text(at);
	for (uint32_t i = 0; i < fixed.xattrs; i++) {
		struct xattr *xattr = VEC_PUSH(arena, &inode->xattrs);

		xattr->name = take_text(at);
		memcpy(&xattr->size, *at, sizeof xattr->size);
		xattr->value = *at + sizeof xattr->size;
		*at = xattr->value + xattr->size;
	}
}

/* Where the trailer starts, or -1 if there is none that could be right. */
static off_t read_trailer(int fd, struct trailer *trailer)
{
	off_t end = lseek(fd, 0, SEEK_END) - (off_t)sizeof *trailer;

	if (end < 0 || pread(fd, trailer, sizeof *trailer, end) != sizeof *trailer ||
	    trailer->index_size > (uint64_t)end)
		return -1;
	return end;
}

static int add_to_hash(void *hasher, const char *bytes, size_t size, struct err *err)
{
	(void)err;
	hasher_add(hasher, bytes, size);
	return 0;
}

static int check_hash(struct content *content, const struct inode *file, struct err *err)
{
	AUTO(hasher_free) struct hasher hasher = hasher_new();
	struct digest digest;

	if (content_pour(content, file, add_to_hash, &hasher, err) < 0)
		return -1;
	digest = hasher_finish(&hasher);
	if (memcmp(digest.hex, file->sha256, DIGEST_HEX_LEN) != 0)
		return err_set(err, ERR_INTEGRITY, "%s is damaged", file->holder);
	return 0;
}

bool budget_reserve(struct budget *budget, const char *path, struct cost *cost)
{
	struct err ignored;
	AUTO(close_fd) int fd = file_open(path, O_RDONLY, &ignored);
	AUTO(content_end) struct content content = { 0 };
	struct trailer trailer;
	off_t end = fd < 0 ? -1 : read_trailer(fd, &trailer);
	struct inode index = { .holder = path, .sha256 = trailer.index_hash };

	if (end < 0)
		return false;
	index.offset = (uint64_t)end - trailer.index_size;
	index.size = trailer.index_size + offsetof(struct trailer, index_hash);
	if (check_hash(&content, &index, &ignored) < 0)
		return false;
	*cost = (struct cost){ index.offset + index.size, trailer.count };
	if (spend(budget, cost, &ignored) == 0)
		return true;
	budget_release(budget, cost);
	return false;
}

void budget_release(struct budget *budget, const struct cost *cost)
{
	atomic_fetch_sub(&budget->bytes, cost->bytes);
	atomic_fetch_sub(&budget->entries, cost->entries);
}

static const char *read_index(struct arena *arena, int fd, struct trailer *trailer)
{
	off_t end = read_trailer(fd, trailer);
	struct digest hash;
	size_t size;
	char *index;

	if (end < 0)
		return NULL;
	size = trailer->index_size + offsetof(struct trailer, index_hash);
	index = arena_alloc(arena, size);
	if (pread(fd, index, size, end - (off_t)trailer->index_size) != (ssize_t)size)
		return NULL;
	hash = digest_bytes(index, size);
	return memcmp(hash.hex, trailer->index_hash, DIGEST_HEX_LEN) == 0 ? index : NULL;
}

int layer_cache_load(struct layer *layer, const char *path, struct err *err)
{
	AUTO(close_fd) int fd = file_open(path, O_RDONLY, err);
	struct trailer trailer;
	const char *at = fd < 0 ? NULL : read_index(&layer->arena, fd, &trailer);
	uint64_t offset = 0;

	if (!at)
		return fd < 0 ? -1 : err_set(err, ERR_INTEGRITY, "%s is damaged", path);
	layer->members.at = arena_alloc(&layer->arena, trailer.count * sizeof *layer->members.at);
	layer->members.len = layer->members.cap = trailer.count;
	layer->rules = (enum layer_rules)trailer.rules;
	VEC_EACH(member, &layer->members) {
		take_member(&layer->arena, &at, member);
		member->inode.holder = path;
		member->inode.offset = offset;
		offset += member->inode.size;
		if (interrupt_check(err) < 0)
			return -1;
	}
	layer->control = take_text(&at);
	layer->scripts = take_text(&at);
	layer->loss = take_text(&at);
	return 0;
}

static void close_stream(FILE **file)
{
	if (*file)
		fclose(*file);
}

static bool copy_bytes(FILE *file, size_t size, struct buf *out)
{
	char block[BUFSIZ];

	for (size_t part; size > 0; size -= part) {
		if (!(part = fread(block, 1, size < sizeof block ? size : sizeof block, file)))
			return false;
		buf_add(out, block, part);
	}
	return true;
}

static bool copy_text(FILE *file, struct buf *out)
{
	AUTO(mem_free_text) char *text = NULL;
	size_t room = 0;
	ssize_t size = getdelim(&text, &room, '\0', file);

	if (size > 0)
		buf_add(out, text, (size_t)size);
	return size > 0;
}

/* Copies from the index what take_member reads. */
static bool copy_member(FILE *file, struct buf *out)
{
	struct fixed_part fixed;
	bool is_whole = copy_bytes(file, sizeof fixed, out);
	size_t size;

	for (int i = 0; is_whole && i < FIXED_TEXTS; i++)
		is_whole = copy_text(file, out);
	if (!is_whole)
		return false;
	memcpy(&fixed, out->data, sizeof fixed);
	while (fixed.xattrs-- > 0) {
		if (!copy_text(file, out) || !copy_bytes(file, sizeof size, out))
			return false;
		memcpy(&size, out->data + out->len - sizeof size, sizeof size);
		if (!copy_bytes(file, size, out))
			return false;
	}
	return true;
}

int layer_cache_each(const char *path, member_visit *visit, void *context, struct err *err)
{
	AUTO(close_stream) FILE *file = fopen(path, "re");
	AUTO(buf_free) struct buf record = { 0 };
	struct trailer trailer;
	off_t end = file ? read_trailer(fileno(file), &trailer) : -1;

	if (end < 0 || fseeko(file, end - (off_t)trailer.index_size, SEEK_SET) < 0)
		return err_set(err, ERR_INTEGRITY, "%s is damaged", path);
	for (uint64_t i = 0, offset = 0; i < trailer.count; i++, record.len = 0) {
		AUTO(arena_free) struct arena arena = { 0 };
		struct member member;

		if (!copy_member(file, &record))
			return err_set(err, ERR_INTEGRITY, "%s is damaged", path);
		take_member(&arena, &(const char *){ record.data }, &member);
		member.inode.holder = path;
		member.inode.offset = offset;
		offset += member.inode.size;
		if (visit(context, &member, err) < 0 || interrupt_check(err) < 0)
			return -1;
	}
	return 0;
}

bool layer_cache_is_package(const char *path)
{
	struct err ignored;
	AUTO(close_fd) int fd = file_open(path, O_RDONLY, &ignored);
	struct trailer trailer;

	return fd >= 0 && read_trailer(fd, &trailer) >= 0 && trailer.rules == RULES_DPKG;
}

static int verify_member(void *content, const struct member *member, struct err *err)
{
	return member->inode.sha256 ? check_hash(content, &member->inode, err) : 0;
}

int layer_cache_verify(const char *path, struct err *err)
{
	AUTO(content_end) struct content content = { 0 };

	return layer_cache_each(path, verify_member, &content, err);
}
