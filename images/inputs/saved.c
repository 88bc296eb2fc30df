/* Container images in a tar file: what `docker save` writes, and OCI archives. */
#include <string.h>

#include "base/file.h"
#include "images/inputs/container.h"
#include "images/tree.h"

bool saved_image_is(const struct layer *layer)
{
	bool has_layout = false, has_index = false, has_manifest = false, has_layers = false;

	VEC_EACH(member, &layer->members) {
		const char *path = text_after(member->path, "./") ? member->path + 2 : member->path;

		has_layout |= strcmp(path, "oci-layout") == 0;
		has_index |= strcmp(path, "index.json") == 0;
		has_manifest |= strcmp(path, "manifest.json") == 0;
		has_layers |= text_after(path, "blobs/sha256/") ||
			      text_ends_with(path, "/layer.tar") ||
			      (strspn(path, "0123456789abcdef") == DIGEST_HEX_LEN &&
			       text_ends_with(path, ".json"));
	}
	return layer->rules == RULES_OCI &&
	       ((has_layout && has_index) || (has_manifest && has_layers));
}

/* A layer that two images share is a link to its first copy. */
static int find_file(struct tree *tree, const char *path, struct blob *blob, struct err *err)
{
	const struct inode *inode = path ? tree_follow(tree, path) : NULL;

	if (!inode || !S_ISREG(inode->mode))
		return err_set(err, ERR_INPUT, "the archive lacks %.200s",
			       path ? path : "a file that it lists");
	*blob = (struct blob){ inode->holder, inode->offset, inode->size };
	return 0;
}

static int find_in_archive(struct blob_source *source, bool are_manifests,
			   struct wanted_blob wanted[], size_t count, struct err *err)
{
	(void)are_manifests;
	for (size_t i = 0; i < count; i++) {
		if (find_file(source->context,
			      arena_printf(source->sourcing->arena, "blobs/sha256/%s",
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
	struct arena *arena = source->sourcing->arena;
	AUTO(json_release)
	json_t *images = blob_parse(source->sourcing, manifest, "manifest.json", NULL, err);
	const json_t *image = images ? choose_image(arena, images, tag, err) : NULL;
	struct strs paths = json_to_strs(arena, json_object_get(image, "Layers"));
	AUTO(json_release) json_t *config = NULL;
	struct blob blob;

	if (!image || find_file(source->context, json_get_text(image, "Config"), &blob, err) < 0 ||
	    !(config = blob_parse(source->sourcing, &blob, "its configuration", NULL, err)))
		return -1;
	container_keep_config(source->sourcing, config);
	for (size_t i = 0; i < paths.len; i++) {
		const json_t *diff_ids =
			json_object_get(json_object_get(config, "rootfs"), "diff_ids");

		if (find_file(source->context, paths.at[i], &blob, err) < 0)
			return -1;
		*VEC_PUSH(arena, inputs) = (struct input){
			INPUT_LAYER, arena_printf(arena, "%s layer %zu", source->name, i + 1), NULL,
			blob, pin_of(paths.at[i], json_array_get(diff_ids, i))
		};
	}
	return 0;
}

int saved_image_expand(struct sourcing *sourcing, const struct input *input, struct layer *layer,
		       struct inputs *inputs, struct err *err)
{
	const struct limit *limits = sourcing->lab->settings->limits;
	AUTO(tree_free) struct tree tree = { .most_places = &limits[LIMIT_IMAGE_ENTRIES] };
	struct blob_source source = { sourcing, input->name, find_in_archive, &tree };
	struct blob top;

	if (tree_apply(&tree, layer, err) < 0)
		return -1;
	if (find_file(&tree, "manifest.json", &top, err) == 0
		    ? add_docker_layers(&source, &top, input->tag, inputs, err) < 0
		    : find_file(&tree, "index.json", &top, err) < 0 ||
			      container_add_tagged(&source, &top, input->tag, inputs, err) < 0)
		return err_wrap(err, "%s", input->name);
	return 0;
}
