/* The choices that apply to a whole command. None of them is part of a pin's identity. */
#pragma once

#include <stdbool.h>

#include "base/limit.h"

struct mirror {
	const char *prefix, *replacement;
};

struct settings {
	bool offline, quiet;
	bool rebuilds; /* make every image anew, whatever the lab has */
	VEC(struct mirror) mirrors;
	struct limit limits[LIMIT_COUNT];
};

struct settings settings_defaults(void);
/* Applies "PREFIX=REPLACEMENT". */
int settings_add_mirror(struct arena *arena, struct settings *settings, const char *rule,
			struct err *err);
/* `address` with the longest matching mirror prefix replaced; `address` itself if none matches. */
const char *settings_mirror(struct arena *arena, const struct settings *settings,
			    const char *address);
/* Where to go for an address written in a file in `dir`: to its mirror, or to its path from here.
 */
const char *settings_locate(struct arena *arena, const struct settings *settings, const char *dir,
			    const char *address);
