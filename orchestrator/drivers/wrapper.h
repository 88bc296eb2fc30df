/* The driver of `pinlab measure`: a command line of the user's, with the probe in it. */
#pragma once

#include "orchestrator/launch/driver.h"

/* The file that a line's first word runs: as a shell finds it, or else in this directory. */
const char *wrapper_locate(struct arena *arena, const char *word, struct err *err);
/* What to try with a line, as it is recorded, that did not run the probe. */
const char *wrapper_advise(struct arena *arena, const struct strs *words);
