/* From the words that name an input to files on this host. docs/images.md lists the forms. */
#pragma once

#include "base/json.h"
#include "images/tree/layer.h"
#include "images/tree/stream.h"
#include "ledger/store.h"

#define DEFAULT_PLATFORM "linux/amd64"

enum input_kind {
	INPUT_ARCHIVE, /* a .deb or tar, or a saved container image */
	INPUT_LAYER,   /* a tar that is known to be one layer */
	INPUT_TREE,    /* a tar in which no name is a whiteout */
	INPUT_DIRECTORY,
	INPUT_PROGRAM, /* a bare file, to become /usr/bin/NAME */
};

struct input {
	enum input_kind kind;
	const char *name, *purl;
	struct blob blob;
	struct digest pinned; /* what its bytes must hash to, if that is known */
	const char *tag;      /* which image to take from a saved archive */
};

struct inputs {
	struct input *at;
	size_t len, cap;
};

/* What naming inputs needs and leaves behind. */
struct input_context {
	struct arena *arena;
	const struct lab *lab;
	const char *dir;	     /* what relative paths start from */
	const char *platform;	     /* "linux/amd64" */
	bool needs_commit_ids;	     /* a git tree may not be named by a branch or tag */
	const char *config;	     /* JSON: the settings of the last container image, or NULL */
	const char *config_platform; /* and what it is for, or NULL */
};

/* Appends the one input, or the layers of an image, that `words` name. It fetches what it must. */
int inputs_add(struct input_context *input_context, const char *words, struct inputs *inputs,
	       struct err *err);
/* Where an input is read from, as far as its words tell. Nothing is opened or fetched. */
struct input_source {
	const char *path; /* the file or directory on this host, or NULL */
	bool is_fetched;  /* it goes into the lab's store or cache first */
};

struct input_source input_locate(struct arena *arena, const struct settings *settings,
				 const char *dir, const char *words);
/* Appends artifacts from the store. */
void inputs_add_stored(struct arena *arena, const struct lab *lab, const struct artifacts *files,
		       struct inputs *inputs);

/* Whether a tar that was spooled as a layer is really a saved container image. */
int saved_image_is(const char *cache, bool *is_image, struct err *err);
/* Appends the layers inside one. They lie in its layer cache. */
int saved_image_expand(struct input_context *input_context, const struct input *input,
		       const char *cache, struct inputs *inputs, struct err *err);
