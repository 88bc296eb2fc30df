/* A file without its names: what every reader produces and every writer consumes. */
#pragma once

#include <sys/stat.h>

#include "base/buf.h"
#include "base/text.h"

struct xattr {
	const char *name, *value;
	size_t size;
};

struct inode {
	mode_t mode; /* type and permissions */
	uint32_t uid, gid, major, minor;
	int64_t mtime;
	const char *target; /* of a symbolic link */
	VEC(struct xattr) xattrs;

	/* A regular file's bytes are in memory, or else at an offset in a file of the host's. */
	uint64_t size, offset;
	const char *bytes, *holder;
	const char *sha256;

	/* Set by tree_list: */
	uint32_t number, links;
	const char *first_path, *last_path;
};

/* Sets an attribute, keeping them sorted by name. It keeps the pointers in `xattr`. */
void inode_set_xattr(struct arena *arena, struct inode *inode, const struct xattr *xattr);
/* NULL if it has none of that name. */
const struct xattr *inode_xattr(const struct inode *inode, const char *name);
/* `xattr` is one of the inode's own. */
void inode_remove_xattr(struct inode *inode, const struct xattr *xattr);
/* A device's number as Linux packs it into 32 bits. */
uint32_t inode_device_number(const struct inode *inode);

/* Reads files' bytes, keeping the last holder open. Starts zeroed; end it with AUTO(content_end).
 */
struct content {
	const char *holder;
	int fd;
	char *block;
};

typedef int content_sink(void *context, const char *bytes, size_t size, struct err *err);

/* Hands a regular file's bytes to `sink`, in order and in pieces. */
int content_pour(struct content *content, const struct inode *inode, content_sink *sink,
		 void *context, struct err *err);
/* Appends those bytes to `out`. */
int content_read(const struct inode *inode, struct buf *out, struct err *err);
void content_end(struct content *content);
