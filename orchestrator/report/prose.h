/* Pieces of English sentences. */
#pragma once

#include "base/text.h"

/* "a, b and c". Of a long list it names the first, and counts the rest. */
const char *prose_list(struct arena *arena, const struct strs *items);
/* The same, with every item. */
const char *prose_whole_list(struct arena *arena, const struct strs *items);
/* "1 advisory", "2 advisories" */
const char *prose_count(struct arena *arena, size_t count, const char *one, const char *several);
