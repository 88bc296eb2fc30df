/* Commits and tags as plain values, which need no repository. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct commit_id {
	char hex[41]; /* "" for none */
};

struct tag {
	const char *name;
	struct commit_id commit;
	int64_t date; /* its tagger's, or its commit's for a lightweight tag */
};

/* Reads 40 lower-case hex digits. `text` may be NULL. */
bool commit_id_parse(const char *text, struct commit_id *out);
