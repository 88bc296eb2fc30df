/* A wrapper's command line, as a user types it. */
#pragma once

#include "base/text.h"

struct line {
	struct strs words;
	const char *name;  /* of its target; NULL for the wrapper's */
	struct strs allow; /* as a run records them */
	bool as_root;
};

/* The word that names the wrapper, past launchers such as env and sudo. `words` is not empty. */
const char *line_program(const struct strs *words);
/* That word made into a valid name for a target. */
const char *line_name(struct arena *arena, const struct strs *words);

struct target;
/* The words that a target runs: as they were typed, or else as its set has them. */
const struct strs *line_of(const struct target *target);
