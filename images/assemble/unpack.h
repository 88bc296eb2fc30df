/*
 * From inputs to layer caches on disk, within the limits. No layer is in memory until all are
 * counted, and inputs that turn out large are counted in a dry run before more of them is
 * written.
 */
#pragma once

#include "images/inputs/input.h"
#include "images/tree/layer_cache.h"

struct unpacked {
	const struct input *input;
	struct digest digest; /* of the input */
	const char *cache;    /* NULL for a bare program */
};

/* The caller sets the first six. */
struct unpacking {
	struct arena *arena;
	struct input_context *input_context;
	struct budget *budget;
	size_t threads;	   /* 0 to have unpack_all choose */
	const char *dir;   /* for the layer caches */
	const char *cache; /* where layer caches are kept for later, or NULL */

	size_t caches_named;
	VEC(struct unpacked) layers; /* lowest first; a saved image's in its place */
};

int unpack_all(struct unpacking *unpacking, const struct inputs *inputs, struct err *err);
