/* Container images in a tar file: what `docker save` writes, and OCI archives. */
#include <string.h>

#include "base/file.h"
#include "images/inputs/container.h"
#include "images/tree/layer_cache.h"
#include "images/tree/tree.h"

enum {
	MOST_LINKS_FOLLOWED = 8
};

struct signs {
	bool has_layout, has_index, has_manifest, has_layers;
};

static int note_signs(void *context, const struct member *member, struct err *err)
{
	const char *path = text_after(member->path, "./") ? member->path + 2 : member->path;
	struct signs *signs = context;

	(void)err;
	signs->has_layout |= strcmp(path, "oci-layout") == 0;
	signs->has_index |= strcmp(path, "index.json") == 0;
	signs->has_manifest |= strcmp(path, "manifest.json") == 0;
	signs->has_layers |= text_after(path, "blobs/sha256/") ||
			     text_ends_with(path, "/layer.tar") ||
			     (strspn(path, "0123456789abcdef") == DIGEST_HEX_LEN &&
			      text_ends_with(path, ".json"));
	return 0;
}

int saved_image_is(const char *cache, bool *is_image, struct err *err)
{
	struct signs signs = { 0 };

	if (!layer_cache_is_package(cache) && layer_cache_each(cache, note_signs, &signs, err) < 0)
		return -1;
	*is_image =
		(signs.has_layout && signs.has_index) || (signs.has_manifest && signs.has_layers);
	return 0;
}

/* The archive is searched on disk: nothing is loaded until its layers have been counted. */
struct search {
	struct arena *arena;
	char path[PATH_MAX];
	struct blob blob;     /* if the last entry of that path is a file */
	const char *sends_to; /* if it is a link */
};

static int match(void *context, const struct member *member, struct err *err)
{
	const struct inode *inode = &member->inode;
	struct search *search = context;
	char path[PATH_MAX];

	if (tree_clean_path(member->path, path, err) < 0)
		return err_wrap(err, "%.300s", member->path);
	if (strcmp(path, search->path) != 0)
		return 0;
	search->sends_to = inode->target ? path_join(search->arena, path_dir(search->arena, path),
						     inode->target)
					 : member->link;
	search->sends_to = arena_strdup(search->arena, search->sends_to);
	search->blob = (struct blob){ S_ISREG(inode->mode) && !member->link ? inode->holder : NULL,
				      inode->offset, inode->size };
	return 0;
}

/* A layer that two images share is a link to its first copy. The blob has no path if none is found.
 */
static int look_for(const struct blob_source *source, const char *path, struct blob *blob,
		    struct err *err)
{
	*blob = (struct blob){ 0 };
	for (int i = 0; path && i < MOST_LINKS_FOLLOWED; i++) {
		struct search search = { source->input_context->arena };

		if (tree_clean_path(path, search.path, err) < 0)
			return err_wrap(err, "%.300s", path);
		if (layer_cache_each(source->context, match, &search, err) < 0)
			return -1;
		*blob = search.blob;
		path = search.sends_to;
	}
	return 0;
}

static int find_file(const struct blob_source *source, const char *path, struct blob *blob,
		     struct err *err)
{
	if (look_for(source, path, blob, err) < 0)
		return -1;
	return blob->path ? 0
			  : err_set(err, ERR_INPUT, "the archive lacks %.200s",
				    path ? path : "a file that it lists");
}

static int find_in_archive(struct blob_source *source, bool are_manifests,
			   struct wanted_blob wanted[], size_t count, struct err *err)
{
	(void)are_manifests;
	for (size_t i = 0; i < count; i++) {
		if (find_file(source,
			      arena_printf(source->input_context->arena, "blobs/sha256/%s",
					   wanted[i].digest.hex),
			      &wanted[i].blob, err) < 0)
			return -1;
	}
	return 0;
}

static const json_t *choose_image(struct arena *arena, const json_t *images, const char *tag,
				  struct err *err)
{
	struct strs all = { 0 };
	const json_t *image;
	size_t i;

	json_array_foreach(images, i, image) {
		struct strs tags = json_to_strs(arena, json_object_get(image, "RepoTags"));

		if (tag ? strs_has(&tags, tag) : json_array_size(images) == 1)
			return image;
		strs_add_all(arena, &all, tags.at);
	}
	err_fill(err, ERR_INPUT, "name one of its images, as docker-archive:FILE:TAG; it has: %s",
		 strs_join(arena, &all, ", "));
	return NULL;
}

/* A layer's hash is in its file's name, or else in the configuration if it is not compressed. */
static struct digest pin_of(const char *path, const json_t *diff_id)
{
	struct digest digest = { 0 };
	struct err ignored;

	if (!digest_parse(path_base(path), &digest) && text_ends_with(path, ".tar"))
		container_digest(json_string_value(diff_id), &digest, &ignored);
	return digest;
}

static int add_docker_layers(struct blob_source *source, const struct blob *manifest,
			     const char *tag, struct inputs *inputs, struct err *err)
{
	struct arena *arena = source->input_context->arena;
	AUTO(json_release)
	json_t *images = blob_parse(source->input_context, manifest, "manifest.json", NULL, err);
	const json_t *image = images ? choose_image(arena, images, tag, err) : NULL;
	struct strs paths = json_to_strs(arena, json_object_get(image, "Layers"));
	AUTO(json_release) json_t *config = NULL;
	struct blob blob;

	if (!image || find_file(source, json_get_text(image, "Config"), &blob, err) < 0 ||
	    !(config = blob_parse(source->input_context, &blob, "its configuration", NULL, err)))
		return -1;
	container_keep_config(source->input_context, config);
	for (size_t i = 0; i < paths.len; i++) {
		const json_t *diff_ids =
			json_object_get(json_object_get(config, "rootfs"), "diff_ids");

		if (find_file(source, paths.at[i], &blob, err) < 0)
			return -1;
		*VEC_PUSH(arena, inputs) = (struct input){
			INPUT_LAYER, arena_printf(arena, "%s layer %zu", source->name, i + 1), NULL,
			blob, pin_of(paths.at[i], json_array_get(diff_ids, i))
		};
	}
	return 0;
}

int saved_image_expand(struct input_context *input_context, const struct input *input,
		       const char *cache, struct inputs *inputs, struct err *err)
{
	struct blob_source source = { input_context, input->name, find_in_archive,
				      arena_strdup(input_context->arena, cache) };
	struct blob top;

	if (look_for(&source, "manifest.json", &top, err) < 0)
		return -1;
	if (top.path)
		return add_docker_layers(&source, &top, input->tag, inputs, err);
	return find_file(&source, "index.json", &top, err) < 0
		       ? -1
		       : container_add_tagged(&source, &top, input->tag, inputs, err);
}
