/* The forms in which a tree can be written. A new one is a file here and a row in format.c. */
#pragma once

#include "base/digest.h"
#include "images/tree/tree.h"

/* All that decides an image's bytes. */
struct image {
	struct listing listing;
	int64_t epoch;		/* the date of the image as a whole */
	struct digest contents; /* a hash of the tree, for formats that want a unique id */
	uint64_t size;		/* ext4: at least this many bytes */
	const char *tag, *platform, *config; /* oci; `config` is JSON, or NULL */
	bool fills_holes;		     /* tar: for readers that know no sparse files */
	size_t threads;			     /* which does not */
};

struct format {
	const char *name;
	bool is_directory;
	/* Optional: takes from an inode what the format cannot hold, and names that; NULL if
	 * nothing. */
	const char *(*trim)(struct inode *inode);
	/* Creates `path`. */
	int (*write)(const struct image *image, const char *path, struct err *err);
	bool fills_holes;
};

extern const struct format format_tar, format_cpio, format_ext4, format_squashfs, format_oci,
	format_dir;

/* NULL, with the nearest spelling, if there is none of that name. */
const struct format *format_named(const char *name, struct err *err);
/* Applies the format's `trim`, and warns of each kind of loss. */
int format_trim(const struct format *format, const struct listing *listing, struct err *err);
/* Writes a tree for the lab's own use, with a warning of what the format cannot hold. */
int format_write_tree(const struct format *format, struct tree *tree, const char *path,
		      struct err *err);
/*
 * Writes a directory for the lab's own use: the acting user owns all and can read and remove all,
 * and there are no devices, set-id bits or attributes.
 */
int format_write_unprivileged(const struct listing *listing, const char *path, struct err *err);

/* Steps for `trim`. Each returns whether it changed anything. */
bool trim_xattrs(struct inode *inode, bool (*keeps)(const struct xattr *xattr));
bool trim_mtime(struct inode *inode, int64_t least, int64_t most);
bool trim_acls(struct inode *inode);

#define LOSS_OF_ACLS "access control lists, so a file's group gets all that the mask allowed"
