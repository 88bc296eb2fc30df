#include "base/mem.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	SMALLEST_BLOCK = 256,
	LARGEST_BLOCK = 64 << 10
};

/* The address sanitizer sees an object's bounds only if it has a block to itself. */
#if defined(__SANITIZE_ADDRESS__)
#define LARGEST_SHARED 0
#elif defined(__has_feature)
#define LARGEST_SHARED (__has_feature(address_sanitizer) ? 0 : LARGEST_BLOCK / 16)
#else
#define LARGEST_SHARED (LARGEST_BLOCK / 16)
#endif

struct arena_block {
	struct arena_block *older;
	size_t used, size;
	max_align_t bytes[];
};

void *mem_check(void *pointer)
{
	if (!pointer) {
		fputs("pinlab: out of memory\n", stderr);
		abort();
	}
	return pointer;
}

void mem_free_text(char **text)
{
	free(*text);
	*text = NULL;
}

static struct arena_block *add_block(struct arena_block **list, size_t size)
{
	struct arena_block *block = mem_check(calloc(1, sizeof *block + size));

	*block = (struct arena_block){ *list, .size = size };
	*list = block;
	return block;
}

static void *take(struct arena *arena, size_t size, size_t alignment)
{
	struct arena_block *block = arena->newest;
	size_t start = block ? (block->used + alignment - 1) & ~(alignment - 1) : 0;

	if (size + 1 > LARGEST_SHARED) {
		/* It goes behind the newest block, whose room is still to be used. */
		block = add_block(block ? &block->older : &arena->newest, size);
		start = 0;
	} else if (!block || start + size >= block->size) {
		size_t next = block ? 2 * block->size : SMALLEST_BLOCK;

		block = add_block(&arena->newest,
				  size + (next < LARGEST_BLOCK ? next : LARGEST_BLOCK));
		start = 0;
	}
	block->used = start + size;
	return (char *)block->bytes + start;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	return take(arena, size, _Alignof(max_align_t));
}

char *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
	char *copy = take(arena, size + 1, 1);

	if (size > 0)
		memcpy(copy, bytes, size);
	return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

char *arena_vprintf(struct arena *arena, const char *fmt, va_list args)
{
	AUTO(mem_free_text) char *text = NULL;
	int len = vasprintf(&text, fmt, args);

	return arena_copy(arena, mem_check(len < 0 ? NULL : text), (size_t)len);
}

char *arena_printf(struct arena *arena, const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	text = arena_vprintf(arena, fmt, args);
	va_end(args);
	return text;
}

void arena_free(struct arena *arena)
{
	while (arena->newest) {
		struct arena_block *block = arena->newest;

		arena->newest = block->older;
		free(block);
	}
}

void *vec_grow(struct arena *arena, void *items, size_t len, size_t *cap, size_t item_size)
{
	void *larger;

	if (len + 1 < *cap) {
		memset((char *)items + len * item_size, 0, 2 * item_size);
		return items;
	}
	*cap = 2 * len + 4;
	larger = arena_alloc(arena, *cap * item_size);
	if (len > 0)
		memcpy(larger, items, len * item_size);
	return larger;
}

void vec_sort(void *items, size_t len, size_t item_size,
	      int (*compare)(const void *a, const void *b))
{
	if (len > 1)
		qsort(items, len, item_size, compare);
}
