/* What git shows of an engine's fuzzing. docs/method.md has the rules. */
#pragma once

#include "pins/history/derive.h"

/* `tip` is the commit of OSS-Fuzz to read, or NULL for the newest. */
int fuzzing_derive(struct deriver *deriver, const struct commit_id *tip, struct upstream *upstream,
		   struct err *err);
