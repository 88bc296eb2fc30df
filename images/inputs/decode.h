/* Decoding inputs into a layer cache. */
#pragma once

#include "images/tree/layer_cache.h"
#include "images/tree/stream.h"

/* Whether the file starts as a .deb or a tar does, compressed or not. */
bool decode_is_archive(const char *path);
/* A .deb or a tar. One whose hash is pinned may stop at its last file's end, as umoci's do. */
int decode_archive(const struct blob *blob, bool is_pinned, struct layer_cache *cache,
		   struct err *err);
/* A directory as it is, in the order of its names, without the directory `except`. */
int decode_directory(const char *path, const char *except, struct layer_cache *cache,
		     struct err *err);
