/*
 * A layer cache is a decoded layer on disk: its files' bytes, an index of its entries, and a
 * trailer with the index's hash. It is only a cache, so its form may change with any version.
 * Writing one takes constant memory, so that a layer that is past a limit is refused before any is
 * loaded.
 */
#pragma once

#include <stdatomic.h>

#include "base/buf.h"
#include "base/limit.h"
#include "images/tree/layer.h"

/* What all the layers of one image have unpacked so far. Threads share it. */
struct budget {
	const struct limit *limits; /* indexed by enum limit_id */
	atomic_uint_fast64_t bytes, entries;

	/* How much may be written before the inputs must be counted in a dry run, and how much has
	 * been. */
	uint64_t allowance;
	atomic_uint_fast64_t written;
};

struct cost {
	uint64_t bytes, entries;
};

/* Counts a layer cache that this command did not write. False if it is damaged or would pass a
 * limit. */
bool budget_reserve(struct budget *budget, const char *path, struct cost *cost);
void budget_release(struct budget *budget, const struct cost *cost);

/* A layer cache being written. Begin with layer_cache_create, and end with AUTO(layer_cache_free).
 */
struct layer_cache {
	int fd;
	struct budget *budget;
	struct buf control, scripts, loss;
	enum layer_rules rules;
	uint64_t size, count;
	struct cost spent; /* for the caller to release, unless it keeps the layer cache */
	bool is_dry_run;

	/* The index is written beside the layer cache, and appended to it at the end. */
	struct buf index, index_path; /* `index` is the part not yet written */
	int index_fd;
	uint64_t index_size;
	struct hasher index_hasher;

	struct hasher hasher; /* of the file that is being added */
	uint64_t file_end;
	size_t digest_at;
};

/* With no `path` it is a dry run, which takes entries without their bytes and writes nothing. */
int layer_cache_create(struct layer_cache *cache, const char *path, struct budget *budget,
		       struct err *err);
/* Adds an entry. A regular file's bytes must follow, through layer_cache_write. */
int layer_cache_add(struct layer_cache *cache, const struct member *member, struct err *err);
/* `bytes` is NULL for a hole. */
int layer_cache_write(struct layer_cache *cache, const void *bytes, size_t size, struct err *err);
/* Notes something that had to be left out; only the first such note is kept. */
void layer_cache_lose(struct layer_cache *cache, const char *what, const char *path);
/* Writes the index. `digest`, if not NULL, gets a hash of all that the layer cache says. */
int layer_cache_finish(struct layer_cache *cache, struct digest *digest, struct err *err);
void layer_cache_free(struct layer_cache *cache);

/* Reads a layer cache, which must outlive the layer. */
int layer_cache_load(struct layer *layer, const char *path, struct err *err);

/* The member lasts until the call returns. */
typedef int member_visit(void *context, const struct member *member, struct err *err);

/* These take constant memory. The layer cache is one that this command wrote, or has reserved. */
int layer_cache_each(const char *path, member_visit *visit, void *context, struct err *err);
bool layer_cache_is_package(const char *path);
/* Checks every file's bytes. */
int layer_cache_verify(const char *path, struct err *err);
