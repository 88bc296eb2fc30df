/* Telling a file's comments from its live text, by the language that its name shows. */
#pragma once

#include "base/mem.h"

/*
 * A copy of `text` in which each comment, with the blanks before it, is as many newlines. So
 * offsets hold for both, and a pattern's "$" matches where the live part of a line ends.
 */
char *comments_blank(struct arena *arena, const char *path, const char *text, size_t size);
