#include "images/tree/layer.h"

struct inode *layer_add(struct layer *layer, const char *path, mode_t mode)
{
	struct member *member = VEC_PUSH(&layer->arena, &layer->members);

	*member = (struct member){ .path = arena_strdup(&layer->arena, path), .inode.mode = mode };
	return &member->inode;
}

struct inode *layer_add_file(struct layer *layer, const char *path, mode_t permissions,
			     const char *bytes, size_t size)
{
	struct inode *inode = layer_add(layer, path, S_IFREG | permissions);
	struct digest digest = digest_bytes(bytes, size);

	inode->bytes = arena_copy(&layer->arena, bytes, size);
	inode->size = size;
	inode->sha256 = arena_strdup(&layer->arena, digest.hex);
	return inode;
}

void layer_free(struct layer *layer)
{
	arena_free(&layer->arena);
}
