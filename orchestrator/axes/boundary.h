/*
 * The value of a finding of the axis boundary: a list with ", " between its items. A path is
 * written "HOST", or "HOST -> GUEST" if the guest has it elsewhere.
 */
#pragma once

#include "base/text.h"

/* The last item, if there may be more than the list has. */
#define BOUNDARY_MORE "..."

/* A path as such a list has it: printable, and with any , > * or \ as \xNN. */
const char *boundary_escape(struct arena *arena, const char *path);
