/*
 * The records of tar's extended headers that hold attributes and access control lists. libarchive
 * does all the rest of the format, but it loses these: it escapes a name in a way that GNU tar does
 * not undo, does not undo GNU tar's, and puts a list's group entry in the place of its mask.
 */
#pragma once

#include "images/tree/inode.h"

/* Gives `inode` the attributes in one entry's headers, which libarchive has read and accepted. */
int pax_read(struct arena *arena, const struct buf *headers, struct inode *inode, struct err *err);

/* Whether libarchive writes the name as it is. */
bool pax_is_plain(const char *name);
/* Whether the name can be written only with an escape, which only GNU tar undoes. */
bool pax_needs_escape(const char *name);
/*
 * Adds to one entry's headers the attributes whose names are not plain, its lists as text, and the
 * name of a sparse file unless that is NULL.
 */
void pax_extend(struct buf *headers, const struct inode *inode, const char *sparse_name);
