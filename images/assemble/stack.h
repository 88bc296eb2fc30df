/* Inputs decoded in parallel and merged in order: the tree from which an image is written. */
#pragma once

#include "images/inputs/input.h"
#include "images/tree/layer_cache.h"
#include "images/tree/tree.h"

struct layer_ref {
	struct layer *layer;
};

/* Starts zeroed but for its settings; free it with AUTO(stack_free). */
struct stack {
	bool uses_cache; /* keep decoded layers in the lab, and take them from there */
	size_t threads;	 /* 0 for one to a processor */
	bool is_listed;	 /* no image is written, so names of users need no ids */

	struct arena arena;
	const char *caches;
	struct budget budget;
	VEC(struct layer_ref) layers; /* those in the tree, lowest first */
	VEC(struct layer_ref) owned;
	struct tree tree;
};

/* Lays the inputs over the tree, lowest first. */
int stack_add(struct stack *stack, struct input_context *input_context, const struct inputs *inputs,
	      struct err *err);
/* The same for artifacts in the store. */
int stack_add_stored(struct stack *stack, const struct lab *lab, const struct artifacts *files,
		     struct err *err);
/* The names of those that may be bare programs. A name becomes a path, so it is part of a method.
 */
const char *stack_bare_names(struct arena *arena, const struct artifacts *files);
/* An empty layer that the stack owns. Fill it in, then apply it. */
struct layer *stack_new_layer(struct stack *stack, const char *name);
int stack_apply(struct stack *stack, struct layer *layer, struct err *err);
/* After the last layer: resolves what only the whole tree can decide. */
int stack_finish(struct stack *stack, struct err *err);
void stack_free(struct stack *stack);
