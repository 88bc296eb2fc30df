/* What the two ways to a product's timeline share: its default branch, and the tree as it is now.
 */
#pragma once

#include "pins/history/resolve.h"

struct walker {
	struct deriver *deriver;
	struct timeline *timeline;
	struct pin_reader reader;
	struct resolver resolver;
	const char *last; /* what made the latest event, as a key; NULL if that is not known */
};

struct walker walker_open(struct deriver *deriver, struct repo *repo, struct timeline *timeline);
/* From now on the pins of every rule count, and not only those of the first that finds any. */
void walker_use_all_rules(struct walker *walker);
/* Appends to `kept` the first `count` of `events`, which the lock had. */
int walker_keep(struct walker *walker, const struct product_past *past,
		const struct pin_events *events, size_t count, struct pin_events *kept,
		struct err *err);
/* Adds the events of the line of `tip`. `branch` is the tip of the default branch. */
int walker_walk(struct walker *walker, const struct product_past *past, const struct tip *branch,
		const struct commit_id *tip, struct err *err);
/* Adds an event, unless the latest has the same pins. `event` gives its commit and date. */
int walker_add(struct walker *walker, struct pin_event event, const struct found_pins *found,
	       struct err *err);
/* The pins at `head` with what is not committed. `untracked` gets the files that history cannot
 * show. */
int walker_read_tree(struct pin_reader *reader, const struct commit_id *head,
		     struct found_pins *found, struct strs *untracked, struct err *err);
