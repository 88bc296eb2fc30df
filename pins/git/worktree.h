/* The tree in front of the user: finding a checkout, and what is in it but not committed. */
#pragma once

#include "pins/git/history.h"

/*
 * Opens the checkout that holds `dir` or lies above it, if it is a clone or a work tree of one of
 * the `addresses`. Otherwise `out` stays NULL.
 */
int checkout_find(const struct lab *lab, const char *dir, const char *const addresses[],
		  struct repo **out, struct err *err);
/* The top of its work tree; NULL if it is bare. */
const char *checkout_dir(struct repo *repo);

/* Each has a state for every path that was asked about. */
struct checkout_files {
	struct file_state *on_disk;
	struct file_state *staged; /* as on disk, but for a change that waits in the index */
	bool *is_tracked; /* false if history cannot show its text: it is a link, or was never added
			   */
};

/* `head` is what those paths are in the commit that is checked out. */
int checkout_look(struct repo *repo, struct arena *arena, const struct strs *paths,
		  const struct change *head, struct checkout_files *files, struct err *err);
