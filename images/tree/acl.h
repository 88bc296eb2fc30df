/*
 * POSIX access control lists. An image holds one as Linux does, in an attribute. A tar may have it
 * as text, whose names of users mean something only once the image's accounts are known; until
 * then the text is kept as an attribute too, under the key that the tar gave it.
 */
#pragma once

#include "images/tree/tree.h"

#define ACL_ACCESS_NAME "system.posix_acl_access"

struct acl_kind {
	const char *name, *text_name;
};

/* The list that grants access, and the one that a directory hands down. */
extern const struct acl_kind acl_kinds[2];

bool acl_is_named(const char *xattr_name);
/* Whether Linux would take the attribute's value as a list. */
bool acl_is_valid(const struct xattr *xattr);
/* Whether a valid list says other than the mode does. */
bool acl_changes_mode(const struct xattr *xattr, mode_t mode);
/* Appends a valid list as text, with numbers for users and groups. */
void acl_to_text(const struct xattr *xattr, struct buf *text);

/* Whether the inode has a list that is still text. */
bool acl_is_pending(const struct inode *inode);
/* Turns every list that is text into an attribute, and gives its file the mode that goes with it.
 * A list with a name that the image has no id for fails, or if `keeps_names` stays text. */
int acl_resolve(struct tree *tree, bool keeps_names, struct err *err);
