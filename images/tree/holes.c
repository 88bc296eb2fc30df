#include "images/tree/holes.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

enum {
	SEARCH_STEP = 1 << 20,
	LEAST_SPARSE = 512 << 10,
};

struct search {
	struct arena *arena;
	struct extents *extents;
	uint64_t offset, data_end;
};

bool bytes_are_zeros(const char *bytes, size_t size)
{
	return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

int extent_pour(struct content *content, const struct inode *inode, const struct extent *extent,
		content_sink *sink, void *context, struct err *err)
{
	struct inode part = { .size = extent->size,
			      .offset = inode->offset + extent->offset,
			      .bytes = inode->bytes ? inode->bytes + extent->offset : NULL,
			      .holder = inode->holder };

	return content_pour(content, &part, sink, context, err);
}

static int note_blocks(void *context, const char *bytes, size_t size, struct err *err)
{
	struct search *search = context;
	struct extents *extents = search->extents;

	(void)err;
	for (size_t part; size > 0; bytes += part, size -= part, search->offset += part) {
		part = size < HOLE_BLOCK ? size : HOLE_BLOCK;
		if (bytes_are_zeros(bytes, part))
			continue;
		if (search->offset == 0 || search->offset > search->data_end)
			VEC_PUSH(search->arena, extents)->offset = search->offset;
		extents->at[extents->len - 1].size += part;
		search->data_end = search->offset + part;
	}
	return 0;
}

/* What is a hole in the holder need not be read. */
static uint64_t skip_hole(const struct content *content, const struct inode *inode, uint64_t offset)
{
	off_t data = lseek(content->fd, (off_t)(inode->offset + offset), SEEK_DATA);

	if (data < 0)
		return errno == ENXIO ? inode->size : offset;
	return ((uint64_t)data - inode->offset) / HOLE_BLOCK * HOLE_BLOCK;
}

int extents_find(struct arena *arena, struct content *content, const struct inode *inode,
		 struct extents *extents, struct err *err)
{
	struct search search = { arena, extents };

	while (search.offset < inode->size) {
		uint64_t rest = inode->size - search.offset;
		struct extent step = { search.offset, rest < SEARCH_STEP ? rest : SEARCH_STEP };

		if (extent_pour(content, inode, &step, note_blocks, &search, err) < 0)
			return -1;
		if (!inode->bytes && search.data_end < search.offset && search.offset < inode->size)
			search.offset = skip_hole(content, inode, search.offset);
	}
	return 0;
}

int extents_find_if_sparse(struct arena *arena, struct content *content, const struct inode *inode,
			   struct extents *extents, struct err *err)
{
	uint64_t zeros = inode->size;

	if (zeros >= LEAST_SPARSE && extents_find(arena, content, inode, extents, err) < 0)
		return -1;
	VEC_EACH(extent, extents)
		zeros -= extent->size;
	if (zeros < LEAST_SPARSE)
		extents->len = 0;
	else
		VEC_PUSH(arena, extents)->offset = inode->size;
	return 0;
}

static int write_to_fd(void *fd, const char *bytes, size_t size, struct err *err)
{
	return file_write_all(*(int *)fd, bytes, size, err);
}

int content_save(struct content *content, const struct inode *inode, int at, const char *path,
		 struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(close_fd) int fd = openat(at, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	struct extents extents = { 0 };

	if (fd < 0 || ftruncate(fd, (off_t)inode->size) < 0)
		return err_sys(err, "cannot create %s", path);
	if (extents_find(&arena, content, inode, &extents, err) < 0)
		return -1;
	VEC_EACH(extent, &extents) {
		if (lseek(fd, (off_t)extent->offset, SEEK_SET) < 0)
			return err_sys(err, "cannot write %s", path);
		if (extent_pour(content, inode, extent, write_to_fd, &fd, err) < 0)
			return err_wrap(err, "%s", path);
	}
	return 0;
}
