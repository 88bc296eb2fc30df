/*
 * A file's holes. Every block of zeros is one, whether or not the input stored it so: an image
 * must not depend on the file system that a directory was on, nor on how a tar was made.
 */
#pragma once

#include "images/tree/inode.h"

enum {
	HOLE_BLOCK = 4096
};

/* A stretch of a file between holes. It starts at a whole block. */
struct extent {
	uint64_t offset, size;
};

struct extents {
	struct extent *at;
	size_t len, cap;
};

bool bytes_are_zeros(const char *bytes, size_t size);
/* Appends the extents of a regular file, in order. */
int extents_find(struct arena *arena, struct content *content, const struct inode *inode,
		 struct extents *extents, struct err *err);
/*
 * The same if the file has far more zeros than a linker pads a program with, and so was meant to
 * be sparse; then the last extent is an empty one at the file's end. Otherwise it appends nothing.
 */
int extents_find_if_sparse(struct arena *arena, struct content *content, const struct inode *inode,
			   struct extents *extents, struct err *err);
/* Hands the bytes of one extent to `sink`. */
int extent_pour(struct content *content, const struct inode *inode, const struct extent *extent,
		content_sink *sink, void *context, struct err *err);
/* Creates the file `path`, with its holes. A relative path starts from the directory `at`. */
int content_save(struct content *content, const struct inode *inode, int at, const char *path,
		 struct err *err);
