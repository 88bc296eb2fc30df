/* The user's home directory, and paths that start from it. */
#pragma once

#include "base/mem.h"

/* $HOME; but under sudo, the invoking user's. NULL if there is none. */
const char *home_dir(struct arena *arena);
/* `path` with a leading ~ or ~USER expanded as a shell would. It is `path` itself if it has none.
 */
const char *home_expand(struct arena *arena, const char *path);
/* A path that the user wrote in a file in `dir`: ~ is expanded, and a relative one starts there. */
char *home_locate(struct arena *arena, const char *dir, const char *path);
