/*
 * Two paths that are one place, because a directory is a link: above all /bin/NAME and
 * /usr/bin/NAME once /usr is merged. An input that was made for a split /usr may have a file at one
 * and a link to it at the other. docs/images.md has the rules.
 */
#pragma once

#include "images/tree/tree.h"

/* Puts a layer's entry in `dir`, unless it is a link that would lead to itself. `path` is clean. */
void usrmerge_place(struct tree *tree, const struct layer *layer, struct place *dir,
		    const char *path, struct inode *inode);
/* Whether a whiteout of `path` is meant for a link that was left out, not for what is there. */
bool usrmerge_takes_whiteout(struct tree *tree, const char *path);
/* Removes from a directory only what came into it through a link, as an opaque /bin does. */
void usrmerge_clear(struct tree *tree, struct place *dir);
/* Once every link is in: undoes the loops that the merge made, and refuses a true clash. */
int usrmerge_finish(struct tree *tree, struct err *err);
