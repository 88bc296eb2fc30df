/* The probe's report, decoded. It comes from inside a sandbox, so nothing in it is trusted. */
#pragma once

#include "base/err.h"
#include "base/text.h"

/* One line. Whatever the line lacks is NULL, but for `probe` and `source`. */
struct reading {
	const char *probe, *source;
	const char *value, *digest, *error; /* of an identifier */
	bool is_placeholder;
	const char *call, *result; /* of a primitive */
	const char *file, *mount;  /* of a path at the boundary; see protocol.h */
	bool is_undone;
	const char *host; /* in a baseline: what that is on the host */
};

struct readings {
	struct reading *at;
	size_t len, cap;
	struct strs covered; /* the probes that it says it looked for, if it says */
};

/* Fails unless `text` is a whole report of the probe's `command`. */
int readings_parse(struct arena *arena, const char *text, const char *command, struct readings *out,
		   struct err *err);
/* The first line of that probe, and of that source unless it is NULL; or NULL. */
const struct reading *readings_find(const struct readings *readings, const char *probe,
				    const char *source);
