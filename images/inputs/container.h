/* Container images, wherever their blobs are: in a layout, a saved archive or a registry. */
#pragma once

#include "images/inputs/input.h"

struct wanted_blob {
	struct digest digest;
	struct blob blob; /* to be filled in */
};

struct blob_source {
	struct input_context *input_context;
	const char *name; /* of the image */
	/* Finds each blob. Their hashes are checked later. */
	int (*find)(struct blob_source *source, bool are_manifests, struct wanted_blob wanted[],
		    size_t count, struct err *err);
	void *context;
};

/* Appends the layers of the image that a manifest, or an index of them, describes. */
int container_add(struct blob_source *source, const struct digest *manifest, struct inputs *inputs,
		  struct err *err);
/* The same for the image that `tag` names in a layout's index.json. It may be NULL if there is one.
 */
int container_add_tagged(struct blob_source *source, const struct blob *index, const char *tag,
			 struct inputs *inputs, struct err *err);

int container_add_layout(struct input_context *input_context, const char *dir, const char *tag,
			 struct inputs *inputs, struct err *err);
/* `reference` is HOST/NAME@sha256:HEX. */
int container_add_remote(struct input_context *input_context, const char *reference,
			 struct inputs *inputs, struct err *err);

int blob_of_file(const char *path, struct blob *blob, struct err *err);
/* Parses a small blob, which must hash to `digest` unless that is NULL. NULL on failure. */
json_t *blob_parse(const struct input_context *input_context, const struct blob *blob,
		   const char *what, const struct digest *digest, struct err *err);
/* Reads "sha256:HEX", which may be NULL. */
int container_digest(const char *text, struct digest *digest, struct err *err);
/* Keeps an image's settings, such as its command, from its configuration. */
void container_keep_config(struct input_context *input_context, const json_t *configuration);
