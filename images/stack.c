#include "images/stack.h"

#include <stdio.h>

#include "base/file.h"
#include "base/parallel.h"
#include "base/privilege.h"
#include "images/inputs/decode.h"

enum {
	MOST_THREADS = 6 /* each decompressor has a window of megabytes */
};

struct load {
	const struct input *input;
	struct layer *layer;
	const char *spool;
	const char *cached; /* where the cache has that spool, or would */
	struct cost claimed;
	bool is_reused;
};

struct loading {
	struct stack *stack;
	const struct lab *lab;
	const char *cache;
	VEC(struct load) loads;
};

static int hash_blob(const struct blob *blob, struct digest *digest, struct err *err)
{
	AUTO(stream_close) struct stream *stream = stream_of_blob(blob, err);
	AUTO(hasher_free) struct hasher hasher = hasher_new();
	const void *bytes;
	size_t size;

	do {
		if (stream->next(stream, &bytes, &size) < 0)
			return -1;
		hasher_add(&hasher, bytes, size);
	} while (size > 0);
	*digest = hasher_finish(&hasher);
	return 0;
}

static int spool_directory(struct loading *loading, const struct load *load, struct err *err)
{
	AUTO(spool_free) struct spool spool = { 0 };
	int result = spool_create(&spool, load->spool, &loading->stack->budget, err);
	/* Whoever typed sudo meant it to read what only root can. */
	AUTO(privilege_lower) bool root = privilege_raise();

	if (result < 0 ||
	    decode_directory(load->input->blob.path, loading->lab->dir, &spool, err) < 0)
		return -1;
	return spool_finish(&spool, &load->layer->digest, err);
}

/* The cache is not flushed to disk, and needs no lock: whatever is read from it is checked. */
static int spool_archive(struct loading *loading, struct load *load, struct err *err)
{
	AUTO(spool_free) struct spool spool = { 0 };

	if (spool_create(&spool, load->spool, &loading->stack->budget, err) < 0 ||
	    decode_archive(&load->input->blob, load->input->pinned.hex[0], &spool, err) < 0 ||
	    spool_finish(&spool, NULL, err) < 0)
		return -1;
	if (load->cached && rename(load->spool, load->cached) == 0)
		load->spool = load->cached;
	return 0;
}

static int spool_file(struct loading *loading, struct load *load, struct err *err)
{
	const struct input *input = load->input;
	struct layer *layer = load->layer;

	if (hash_blob(&input->blob, &layer->digest, err) < 0)
		return -1;
	if (input->pinned.hex[0] && !digest_equal(&layer->digest, &input->pinned))
		return err_set(err, ERR_INPUT, "truncated or corrupt: its SHA-256 is %s, not %s",
			       layer->digest.hex, input->pinned.hex);
	if (input->kind == INPUT_PROGRAM)
		return 0;
	if (loading->cache) {
		load->cached =
			arena_printf(&layer->arena, "%s/%s%s", loading->cache, layer->digest.hex,
				     input->pinned.hex[0] ? ".pinned" : "");
		load->is_reused =
			budget_claim(&loading->stack->budget, load->cached, &load->claimed);
	}
	return load->is_reused ? 0 : spool_archive(loading, load, err);
}

static int spool_one(void *context, size_t index, struct err *err)
{
	struct loading *loading = context;
	struct load *load = &loading->loads.at[index];

	if (load->input->kind != INPUT_DIRECTORY && spool_file(loading, load, err) < 0)
		return err_wrap(err, "%s", load->input->name);
	return 0;
}

static void load_program(const struct input *input, struct layer *layer)
{
	struct inode *program =
		layer_add(layer, path_join(&layer->arena, "usr/bin", input->name), S_IFREG | 0755);

	program->holder = input->blob.path;
	program->size = input->blob.size;
	program->sha256 = layer->digest.hex;
}

static int load_spool(struct loading *loading, struct load *load, struct err *err)
{
	if (load->is_reused) {
		if (spool_load(load->layer, load->cached, err) == 0 &&
		    spool_verify(load->layer, err) == 0)
			return 0;
		budget_refund(&loading->stack->budget, &load->claimed);
		if (err->kind == ERR_INTERRUPTED || spool_archive(loading, load, err) < 0)
			return -1;
	}
	return spool_load(load->layer, load->spool, err);
}

static int load_one(void *context, size_t index, struct err *err)
{
	struct loading *loading = context;
	struct load *load = &loading->loads.at[index];

	if (load->input->kind == INPUT_PROGRAM)
		load_program(load->input, load->layer);
	else if (load_spool(loading, load, err) < 0)
		return err_wrap(err, "%s", load->input->name);
	if (load->input->kind == INPUT_TREE)
		load->layer->rules = RULES_PLAIN;
	return 0;
}

/* With the largest first, no thread is left with one at the end. */
static int compare_loads(const void *left, const void *right)
{
	const struct input *a = ((const struct load *)left)->input,
			   *b = ((const struct load *)right)->input;

	return a->blob.size != b->blob.size ? (a->blob.size < b->blob.size ? 1 : -1)
					    : (a > b) - (a < b);
}

static int load_all(struct stack *stack, const struct lab *lab, const struct inputs *inputs,
		    struct layer_ref layers[], struct err *err)
{
	size_t threads = stack->threads ? stack->threads : parallel_processors();
	struct loading loading = { stack, lab };

	if (stack->uses_cache && !(loading.cache = lab_cache(&stack->arena, lab, "layers.1", err)))
		return -1;
	VEC_EACH(input, inputs) {
		struct load load = { input, stack_new_layer(stack, input->name),
				     arena_printf(&stack->arena, "%s/%zu", stack->spools,
						  stack->owned.len) };

		load.layer->purl = input->purl;
		(layers++)->layer = load.layer;
		*VEC_PUSH(&stack->arena, &loading.loads) = load;
		/* Not on a thread, since it changes the whole process's privileges. */
		if (input->kind == INPUT_DIRECTORY && spool_directory(&loading, &load, err) < 0)
			return err_wrap(err, "%s", input->name);
	}
	VEC_SORT(&loading.loads, compare_loads);
	if (!stack->threads && threads > MOST_THREADS)
		threads = MOST_THREADS;
	/* Nothing is read into memory until these layers together are known to be within the
	 * limits. */
	if (parallel_for(loading.loads.len, threads, spool_one, &loading, err) < 0)
		return -1;
	return parallel_for(loading.loads.len, threads, load_one, &loading, err);
}

int stack_add(struct stack *stack, struct sourcing *sourcing, const struct inputs *inputs,
	      struct err *err)
{
	struct layer_ref *layers = arena_alloc(&stack->arena, inputs->len * sizeof *layers);

	if (!stack->spools)
		stack->spools = lab_temporary(&stack->arena, sourcing->lab);
	stack->budget.limits = sourcing->lab->settings->limits;
	stack->tree.most_places = &stack->budget.limits[LIMIT_IMAGE_ENTRIES];
	if (dir_create(stack->spools, err) < 0 ||
	    load_all(stack, sourcing->lab, inputs, layers, err) < 0)
		return -1;
	VEC_EACH(input, inputs) {
		struct layer *layer = (layers++)->layer;
		struct inputs inner = { 0 };

		if (input->kind == INPUT_ARCHIVE && saved_image_is(layer)
			    ? saved_image_expand(sourcing, input, layer, &inner, err) < 0 ||
				      stack_add(stack, sourcing, &inner, err) < 0
			    : stack_apply(stack, layer, err) < 0)
			return -1;
	}
	return 0;
}

int stack_add_stored(struct stack *stack, const struct lab *lab, const struct artifacts *files,
		     struct err *err)
{
	struct sourcing sourcing = { &stack->arena, lab, ".", DEFAULT_PLATFORM };
	struct inputs inputs = { 0 };

	inputs_add_stored(&stack->arena, lab, files, &inputs);
	return stack_add(stack, &sourcing, &inputs, err);
}

const char *stack_bare_names(struct arena *arena, const struct artifacts *files)
{
	const char *names = "";

	VEC_EACH(file, files) {
		if (text_equal(file->kind, "download"))
			names = arena_printf(arena, "%s %s", names, file->name);
	}
	return names;
}

struct layer *stack_new_layer(struct stack *stack, const char *name)
{
	struct layer *layer = ARENA_NEW(&stack->arena, struct layer);

	layer->name = name;
	VEC_PUSH(&stack->arena, &stack->owned)->layer = layer;
	return layer;
}

int stack_apply(struct stack *stack, struct layer *layer, struct err *err)
{
	VEC_PUSH(&stack->arena, &stack->layers)->layer = layer;
	return tree_apply(&stack->tree, layer, err);
}

void stack_free(struct stack *stack)
{
	struct err ignored;

	if (stack->spools)
		dir_remove(stack->spools, &ignored);
	tree_free(&stack->tree);
	VEC_EACH(ref, &stack->owned)
		layer_free(ref->layer);
	arena_free(&stack->arena);
}
