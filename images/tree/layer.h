/* One input of an image, decoded: its entries in order, with their bytes in a layer cache file. */
#pragma once

#include "base/digest.h"
#include "images/tree/inode.h"

struct member {
	const char *path;
	const char *link; /* for a hard link, the path that it shares; `inode` is then unused */
	struct inode inode;
};

enum layer_rules {
	RULES_PLAIN,
	RULES_OCI,  /* names that start with ".wh." remove what is below */
	RULES_DPKG, /* a directory does not replace a link to one */
};

/* Starts zeroed but for its name; free it with AUTO(layer_free). */
struct layer {
	struct arena arena;
	const char *name;
	struct digest digest; /* of the input; none for what a recipe declares */
	const char *purl;     /* NULL unless it is part of a container image or a repository */
	enum layer_rules rules;
	VEC(struct member) members;

	const char *control; /* a package's control file; otherwise NULL */
	const char *scripts; /* its maintainer scripts, which nothing runs; or NULL */
	const char *loss;    /* what the input has that no image can hold; or NULL */
};

/* Appends an entry of root's, dated 1970, for the caller to fill in. */
struct inode *layer_add(struct layer *layer, const char *path, mode_t mode);
/* Appends a regular file with a copy of `bytes`. */
struct inode *layer_add_file(struct layer *layer, const char *path, mode_t permissions,
			     const char *bytes, size_t size);
void layer_free(struct layer *layer);
