#include "images/assemble/stack.h"

#include "base/file.h"
#include "base/parallel.h"
#include "images/assemble/unpack.h"
#include "images/tree/acl.h"
#include "images/tree/usrmerge.h"

/* The number rises whenever the same input would be decoded otherwise. */
#define LAYER_CACHE "layers.2"

static void load_program(const struct input *input, struct layer *layer)
{
	struct inode *program =
		layer_add(layer, path_join(&layer->arena, "usr/bin", input->name), S_IFREG | 0755);

	program->holder = input->blob.path;
	program->size = input->blob.size;
	program->sha256 = layer->digest.hex;
}

struct load {
	const struct unpacked *unpacked;
	struct layer *layer;
};

static int load_one(void *loads, size_t index, struct err *err)
{
	const struct load *load = (const struct load *)loads + index;
	const struct input *input = load->unpacked->input;

	load->layer->purl = input->purl;
	load->layer->digest = load->unpacked->digest;
	if (input->kind == INPUT_PROGRAM)
		load_program(input, load->layer);
	else if (layer_cache_load(load->layer, load->unpacked->cache, err) < 0)
		return err_wrap(err, "%s", input->name);
	/* An overlay's bin/ adds to /bin. It must not hide all that the link leads to. */
	if (input->kind == INPUT_TREE || input->kind == INPUT_DIRECTORY)
		load->layer->rules = RULES_DPKG;
	return 0;
}

int stack_add(struct stack *stack, struct input_context *input_context, const struct inputs *inputs,
	      struct err *err)
{
	struct unpacking unpacking = { &stack->arena, input_context, &stack->budget,
				       stack->threads };
	VEC(struct load) loads = { 0 };

	if (!stack->caches)
		stack->caches = lab_temporary(&stack->arena, input_context->lab);
	stack->budget.limits = input_context->lab->settings->limits;
	stack->tree.most_places = &stack->budget.limits[LIMIT_IMAGE_ENTRIES];
	unpacking.dir = arena_printf(&stack->arena, "%s/%zu", stack->caches, stack->owned.len);
	if ((stack->uses_cache &&
	     !(unpacking.cache = lab_cache(&stack->arena, input_context->lab, LAYER_CACHE, err))) ||
	    dir_create(unpacking.dir, err) < 0 || unpack_all(&unpacking, inputs, err) < 0)
		return -1;
	VEC_EACH(unpacked, &unpacking.layers)
		*VEC_PUSH(&stack->arena, &loads) =
			(struct load){ unpacked, stack_new_layer(stack, unpacked->input->name) };
	if (parallel_for(loads.len, unpacking.threads, load_one, loads.at, err) < 0)
		return -1;
	VEC_EACH(load, &loads) {
		if (stack_apply(stack, load->layer, err) < 0)
			return -1;
	}
	return 0;
}

int stack_add_stored(struct stack *stack, const struct lab *lab, const struct artifacts *files,
		     struct err *err)
{
	struct input_context input_context = { &stack->arena, lab, ".", DEFAULT_PLATFORM };
	struct inputs inputs = { 0 };

	inputs_add_stored(&stack->arena, lab, files, &inputs);
	return stack_add(stack, &input_context, &inputs, err);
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

int stack_finish(struct stack *stack, struct err *err)
{
	if (usrmerge_finish(&stack->tree, err) < 0)
		return -1;
	VEC_EACH(ref, &stack->layers) {
		VEC_EACH(member, &ref->layer->members) {
			if (acl_is_pending(&member->inode))
				return acl_resolve(&stack->tree, stack->is_listed, err);
		}
	}
	return 0;
}

void stack_free(struct stack *stack)
{
	struct err ignored;

	if (stack->caches)
		dir_remove(stack->caches, &ignored);
	tree_free(&stack->tree);
	VEC_EACH(ref, &stack->owned)
		layer_free(ref->layer);
	arena_free(&stack->arena);
}
