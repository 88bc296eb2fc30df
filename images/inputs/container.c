/* OCI indexes and manifests, and layouts on disk. */
#include "images/inputs/container.h"

#include <string.h>

#include "base/file.h"
#include "base/url.h"

enum {
	DEEPEST_INDEX = 8
};

json_t *blob_parse(const struct input_context *input_context, const struct blob *blob,
		   const char *what, const struct digest *digest, struct err *err)
{
	struct inode file = { .size = blob->size, .offset = blob->offset, .holder = blob->path };
	AUTO(buf_free) struct buf text = { 0 };
	struct digest got;

	if (limit_check(&input_context->lab->settings->limits[LIMIT_FILE_SIZE], blob->size, err) <
		    0 ||
	    content_read(&file, &text, err) < 0) {
		err_prepend(err, "%s", what);
		return NULL;
	}
	got = digest_bytes(text.data, text.len);
	if (!digest || digest_equal(&got, digest))
		return json_parse(what, buf_text(&text), text.len, err);
	err_fill(err, ERR_INPUT, "%s is corrupt: its SHA-256 is %s, not %s", what, got.hex,
		 digest->hex);
	return NULL;
}

int container_digest(const char *text, struct digest *digest, struct err *err)
{
	const char *hex = text ? text_after(text, "sha256:") : NULL;

	if (hex && digest_parse(hex, digest))
		return 0;
	return err_set(err, ERR_INPUT, "'%.100s' is not a digest of the form sha256:HEX",
		       text ? text : "");
}

static const char *platform_of(struct arena *arena, const json_t *platform)
{
	const char *os = json_get_text(platform, "os"),
		   *architecture = json_get_text(platform, "architecture");
	const char *variant = json_get_text(platform, "variant");

	if (!os || !architecture)
		return NULL;
	return arena_printf(arena, "%s/%s%s%s", os, architecture, variant ? "/" : "",
			    variant ? variant : "");
}

void container_keep_config(struct input_context *input_context, const json_t *configuration)
{
	const json_t *config = json_object_get(configuration, "config");

	input_context->config_platform = platform_of(input_context->arena, configuration);
	if (json_is_object(config))
		input_context->config = json_line(input_context->arena, config);
}

/* An exact match wins over one with a variant, and that over an entry that names no platform. */
static int choose_platform(const struct input_context *input_context, const json_t *descriptors,
			   struct digest *digest, struct err *err)
{
	struct arena *arena = input_context->arena;
	const json_t *descriptor, *chosen = NULL;
	struct strs offered = { 0 };
	int best = 0;
	size_t i;

	json_array_foreach(descriptors, i, descriptor) {
		const char *platform = platform_of(arena, json_object_get(descriptor, "platform"));
		const char *rest = platform ? text_after(platform, input_context->platform) : NULL;
		int fit = !platform ? 1 : !rest ? 0 : !*rest ? 3 : *rest == '/' ? 2 : 0;

		if (platform)
			strs_add_unique(arena, &offered, platform);
		if (fit > best) {
			best = fit;
			chosen = descriptor;
		}
	}
	if (chosen)
		return container_digest(json_get_text(chosen, "digest"), digest, err);
	return err_set(err, ERR_INPUT, "it has no image for %s; choose with --platform from: %s",
		       input_context->platform, strs_join(arena, &offered, ", "));
}

static int add_layers(struct blob_source *source, const json_t *manifest,
		      const struct digest *digest, struct inputs *inputs, struct err *err)
{
	struct arena *arena = source->input_context->arena;
	const json_t *layers = json_object_get(manifest, "layers");
	size_t count = json_array_size(layers);
	struct wanted_blob *wanted = arena_alloc(arena, (count + 1) * sizeof *wanted);
	const char *purl = arena_printf(arena, "pkg:oci/%s@sha256%%3A%s",
					url_encode(arena, path_base(source->name)), digest->hex);
	AUTO(json_release) json_t *config = NULL;

	if (!json_is_array(layers))
		return err_set(
			err, ERR_INPUT,
			"its manifest lists no layers; only OCI and Docker v2 images can be read");
	for (size_t i = 0; i <= count; i++) {
		const json_t *descriptor =
			i < count ? json_array_get(layers, i) : json_object_get(manifest, "config");

		if (container_digest(json_get_text(descriptor, "digest"), &wanted[i].digest, err) <
		    0)
			return -1;
	}
	if (source->find(source, false, wanted, count + 1, err) < 0 ||
	    !(config = blob_parse(source->input_context, &wanted[count].blob, "its configuration",
				  &wanted[count].digest, err)))
		return -1;
	container_keep_config(source->input_context, config);
	for (size_t i = 0; i < count; i++)
		*VEC_PUSH(arena, inputs) =
			(struct input){ INPUT_LAYER,
					arena_printf(arena, "%s layer %zu", source->name, i + 1),
					purl, wanted[i].blob, wanted[i].digest };
	return 0;
}

int container_add(struct blob_source *source, const struct digest *manifest, struct inputs *inputs,
		  struct err *err)
{
	struct wanted_blob wanted = { *manifest };

	for (int depth = 0; depth < DEEPEST_INDEX; depth++) {
		AUTO(json_release) json_t *json = NULL;

		if (source->find(source, true, &wanted, 1, err) < 0 ||
		    !(json = blob_parse(source->input_context, &wanted.blob, "its manifest",
					&wanted.digest, err)))
			return -1;
		if (!json_object_get(json, "manifests"))
			return add_layers(source, json, &wanted.digest, inputs, err);
		if (choose_platform(source->input_context, json_object_get(json, "manifests"),
				    &wanted.digest, err) < 0)
			return -1;
	}
	return err_set(err, ERR_INPUT, "its indexes nest too deeply");
}

int container_add_tagged(struct blob_source *source, const struct blob *index, const char *tag,
			 struct inputs *inputs, struct err *err)
{
	struct arena *arena = source->input_context->arena;
	AUTO(json_release)
	json_t *json = blob_parse(source->input_context, index, "index.json", NULL, err);
	AUTO(json_release) json_t *candidates = json_array();
	struct strs tags = { 0 };
	struct digest digest;
	json_t *descriptor;
	size_t i;

	if (!json)
		return -1;
	json_array_foreach(json_object_get(json, "manifests"), i, descriptor) {
		const char *name = json_get_text(json_object_get(descriptor, "annotations"),
						 "org.opencontainers.image.ref.name");

		if (name)
			strs_add_unique(arena, &tags, name);
		if (!tag || text_equal(name, tag))
			json_array_append(candidates, descriptor);
	}
	if (tag && !strs_has(&tags, tag))
		return err_set(err, ERR_INPUT, "it has no tag '%s'; %s", tag,
			       text_suggest(arena, tag, tags.at));
	if (!tag && tags.len > 1)
		return err_set(err, ERR_INPUT, "it holds several images; add :TAG, one of %s",
			       strs_join(arena, &tags, ", "));
	if ((json_array_size(candidates) == 1
		     ? container_digest(json_get_text(json_array_get(candidates, 0), "digest"),
					&digest, err)
		     : choose_platform(source->input_context, candidates, &digest, err)) < 0)
		return -1;
	return container_add(source, &digest, inputs, err);
}

static int find_in_layout(struct blob_source *source, bool are_manifests,
			  struct wanted_blob wanted[], size_t count, struct err *err)
{
	(void)are_manifests;
	for (size_t i = 0; i < count; i++) {
		if (blob_of_file(arena_printf(source->input_context->arena, "%s/blobs/sha256/%s",
					      (const char *)source->context, wanted[i].digest.hex),
				 &wanted[i].blob, err) < 0)
			return -1;
	}
	return 0;
}

int container_add_layout(struct input_context *input_context, const char *dir, const char *tag,
			 struct inputs *inputs, struct err *err)
{
	char *whole = path_resolve(input_context->arena, dir);
	struct blob_source source = { input_context, whole ? path_base(whole) : dir, find_in_layout,
				      whole };
	struct blob index;

	if (blob_of_file(path_join(input_context->arena, dir, "index.json"), &index, err) < 0)
		return err_hint(err, "name the directory of an OCI layout");
	return container_add_tagged(&source, &index, tag, inputs, err);
}
