/* Go's rules for which version of a module a go.mod file selects. */
#pragma once

#include "pins/rules/matches.h"

/*
 * `found` is a match in `live`, the file without its comments. If the module is replaced, the
 * replacement takes its place. False if the line selects nothing: an `exclude`, a `retract`, or a
 * `replace` that does not apply.
 */
bool gomod_select(struct arena *arena, const char *live, struct found_pin *found);
/* Turns a pin that a go.mod gave into its replacement in the go.work at `path`, if it has one. */
void gomod_apply_workspace(struct arena *arena, const char *path, const struct buf *file,
			   struct found_pin *found);
