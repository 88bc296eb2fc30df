/* Finding the variables that a command line sets, in a wrapper's options and in a shell's script.
 */
#pragma once

#include "base/text.h"

struct assignment {
	const char *name;
	size_t word, start, len; /* where its value is */
};

struct assignments {
	struct assignment *at;
	size_t len, cap;
};

/* It errs towards too many: a NAME=VALUE that is no other option's value counts as one. */
struct assignments assignments_find(struct arena *arena, const struct strs *words);
/* Whether a word reads as several for a shell. `before` is the word before it, or "". */
bool assignments_is_script(const char *before, const char *word);
