/* One file out of a release's archive. */
#pragma once

#include "ledger/store.h"

/* Replaces `file`, an archive, with its member at `path`. */
int member_take(struct arena *arena, const struct lab *lab, const char *path, struct artifact *file,
		struct err *err);
