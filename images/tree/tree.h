/*
 * An image's file tree, in memory. Paths and links resolve inside it and never touch the host, so
 * no entry can reach outside the image.
 */
#pragma once

#include <limits.h>

#include "base/limit.h"
#include "base/map.h"
#include "images/tree/layer.h"

#define WHITEOUT ".wh."
#define OPAQUE ".wh..wh..opq"

/* A name in a directory. */
struct place {
	struct place *parent;
	struct inode *inode;
	const char *supplier; /* the layer that put it there; NULL if it was only implied */
	const char *alias;    /* the path that it had there, if that led through a link; or NULL */
	struct map children;
	unsigned depth;
	bool is_merge_link; /* as /bin is, if it leads to usr/bin */
};

/* Starts zeroed; free it with AUTO(tree_free). Its layers must outlive it. */
struct tree {
	struct arena arena;
	struct place *root;
	const struct limit *most_places; /* or NULL */
	uint64_t places;	    /* made so far, with the directories that were only implied */
	bool keeps_directory_links; /* for every layer, not only for packages */
	struct strs
		replaced_links; /* in words, each link to a directory that a directory replaced */

	/* For usrmerge.c: */
	VEC(struct pending_entry) pending_entries;
	struct map left_out; /* the links that would have led to themselves, by their paths */
};

/* One path of a finished tree. */
struct item {
	const char *path; /* without a leading slash; "." for the root */
	struct inode *inode;
	const char *supplier;
	size_t parent; /* its index; the root is its own */
	size_t extent; /* how many items it and all below it are */
};

struct listing {
	struct item *at;
	size_t len, cap;
};

/* Lays `layer` over what the tree has. */
int tree_apply(struct tree *tree, struct layer *layer, struct err *err);
/* What `path` names, following every link but the last; NULL if nothing. */
struct place *tree_find(struct tree *tree, const char *path);
/* The inode that `path` leads to, following every link; NULL if none. */
const struct inode *tree_follow(struct tree *tree, const char *path);
/* Appends the text of a small regular file, if `path` leads to one. */
int tree_read(struct tree *tree, const char *path, struct buf *out, struct err *err);
/* Removes a path and all below it, if it is there. */
void tree_remove(struct tree *tree, const char *path);
/*
 * Every path, each directory before its sorted contents. It numbers the inodes and counts links.
 * A signal cuts it short, so check for one before the list is used.
 */
struct listing tree_list(struct tree *tree);
void tree_free(struct tree *tree);

/* The directory that `path` leads to, or that would hold it; NULL if there is none. */
struct place *tree_directory(struct tree *tree, const char *path);
struct place *tree_parent(struct tree *tree, const char *path, bool create);
/* Writes the one spelling of a path: no ".", "..", doubled or outer slashes. "" is the root. */
int tree_clean_path(const char *path, char clean[PATH_MAX], struct err *err);
/* Whether the way to the directory that holds `path` leads through a link. */
bool tree_crosses_link(struct tree *tree, const char *path);

enum loop {
	LOOP_NONE,
	LOOP_DIRECT,
	LOOP_CHAIN, /* by way of other links */
};

/* Whether `place` is a link that leads to itself only because some directory is a link. */
enum loop tree_loop(struct tree *tree, const struct place *place);
/* Puts a new name in a directory, in the place of any old one. */
struct place *tree_place(struct tree *tree, struct place *parent, const char *name,
			 struct inode *inode);

/* Whether an earlier item of the listing has the same inode. */
bool item_is_hard_link(const struct item *item);
