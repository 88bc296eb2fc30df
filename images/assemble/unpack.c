#include "images/assemble/unpack.h"

#include <stdio.h>
#include <string.h>

#include "base/parallel.h"
#include "base/privilege.h"
#include "images/inputs/decode.h"
#include "images/tree/entry_count.h"

enum {
	MOST_THREADS = 6, /* each decompressor has a window of megabytes */

	/* A dry run decompresses all once more, so ordinary inputs are spared it. */
	SMALL_SIZE = 16 << 20,
	USUAL_RATIO = 16,
	SHARES_OF_LIMIT = 64,
};

struct job {
	struct unpacked unpacked;
	const char *path; /* for its layer cache */
	char *cached;	  /* where the cache has that, or would; the hash comes later */
	struct cost dry_run_cost;
	bool is_done;
};

struct job_ref {
	struct job *job;
};

/* Inputs that are unpacked side by side. */
struct batch {
	struct unpacking *unpacking;
	struct job *jobs; /* as the inputs are ordered */
	VEC(struct job_ref) by_size;
	bool is_dry_run;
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

static int decode_into(const struct batch *batch, struct job *job, struct layer_cache *cache,
		       struct err *err)
{
	const struct input *input = job->unpacked.input;
	bool is_directory = input->kind == INPUT_DIRECTORY;
	/* Whoever typed sudo meant it to read what only root can. */
	AUTO(privilege_lower) bool root = is_directory && privilege_raise();

	if (is_directory
		    ? decode_directory(input->blob.path, batch->unpacking->input_context->lab->dir,
				       cache, err) < 0
		    : decode_archive(&input->blob, input->pinned.hex[0], cache, err) < 0)
		return -1;
	return layer_cache_finish(cache, is_directory ? &job->unpacked.digest : NULL, err);
}

/* The cache is not flushed to disk, and needs no lock: whatever is read from it is checked. */
static int decode(const struct batch *batch, struct job *job, struct err *err)
{
	struct budget *budget = batch->unpacking->budget;
	AUTO(layer_cache_free) struct layer_cache cache = { 0 };

	if (layer_cache_create(&cache, batch->is_dry_run ? NULL : job->path, budget, err) < 0 ||
	    decode_into(batch, job, &cache, err) < 0) {
		/* A failed dry run is the end, and what it spent stops the other threads. */
		if (!batch->is_dry_run)
			budget_release(budget, &cache.spent);
		return -1;
	}
	if (batch->is_dry_run)
		job->dry_run_cost = cache.spent;
	else
		job->unpacked.cache = job->cached && rename(job->path, job->cached) == 0
					      ? job->cached
					      : job->path;
	return 0;
}

static bool take_from_cache(struct budget *budget, struct job *job)
{
	struct err ignored;
	struct cost cost;

	if (!budget_reserve(budget, job->cached, &cost))
		return false;
	if (layer_cache_verify(job->cached, &ignored) < 0) {
		budget_release(budget, &cost);
		return false;
	}
	job->unpacked.cache = job->cached;
	return true;
}

static int unpack_file(const struct batch *batch, struct job *job, struct err *err)
{
	const struct input *input = job->unpacked.input;
	struct digest *digest = &job->unpacked.digest;

	if (!digest->hex[0] && hash_blob(&input->blob, digest, err) < 0)
		return -1;
	if (input->pinned.hex[0] && !digest_equal(digest, &input->pinned))
		return err_set(err, ERR_INPUT, "truncated or corrupt: its SHA-256 is %s, not %s",
			       digest->hex, input->pinned.hex);
	if (input->kind == INPUT_PROGRAM)
		return 0;
	if (job->cached)
		memcpy(strrchr(job->cached, '/') + 1, digest->hex, DIGEST_HEX_LEN);
	return job->cached && take_from_cache(batch->unpacking->budget, job)
		       ? 0
		       : decode(batch, job, err);
}

static int run_job(const struct batch *batch, struct job *job, struct err *err)
{
	const struct input *input = job->unpacked.input;

	if (job->is_done || (batch->is_dry_run && input->kind == INPUT_PROGRAM))
		return 0;
	if ((batch->is_dry_run || input->kind == INPUT_DIRECTORY ? decode : unpack_file)(batch, job,
											 err) < 0)
		return err_wrap(err, "%s", input->name);
	job->is_done = !batch->is_dry_run;
	return 0;
}

static int run_file_job(void *context, size_t index, struct err *err)
{
	const struct batch *batch = context;
	struct job *job = batch->by_size.at[index].job;

	return job->unpacked.input->kind == INPUT_DIRECTORY ? 0 : run_job(batch, job, err);
}

static int run_batch(struct batch *batch, bool is_dry_run, struct err *err)
{
	batch->is_dry_run = is_dry_run;
	/* Not on a thread, since a directory changes the whole process's privileges. */
	VEC_EACH(ref, &batch->by_size) {
		if (ref->job->unpacked.input->kind == INPUT_DIRECTORY &&
		    run_job(batch, ref->job, err) < 0)
			return -1;
	}
	return parallel_for(batch->by_size.len, batch->unpacking->threads, run_file_job, batch,
			    err);
}

/* No header says how much follows it, so unpacking starts on trust, with a small allowance. */
static int unpack_batch(struct batch *batch, struct err *err)
{
	struct budget *budget = batch->unpacking->budget;
	uint64_t most = budget->limits[LIMIT_IMAGE_SIZE].most, packed = 0, usual;

	VEC_EACH(ref, &batch->by_size)
		packed += ref->job->unpacked.input->blob.size;
	usual = SMALL_SIZE + USUAL_RATIO * packed;
	budget->allowance = usual < most / SHARES_OF_LIMIT ? usual : most / SHARES_OF_LIMIT;
	budget->written = 0;
	if (packed <= most) {
		if (run_batch(batch, false, err) == 0)
			return 0;
		if (budget->written <= budget->allowance)
			return -1;
	}
	if (run_batch(batch, true, err) < 0)
		return -1;
	VEC_EACH(ref, &batch->by_size)
		budget_release(budget, &ref->job->dry_run_cost);
	budget->allowance = UINT64_MAX;
	return run_batch(batch, false, err);
}

/* With the largest first, no thread is left with one at the end. */
static int compare_jobs(const void *left, const void *right)
{
	const struct input *a = ((const struct job_ref *)left)->job->unpacked.input,
			   *b = ((const struct job_ref *)right)->job->unpacked.input;

	return a->blob.size != b->blob.size ? (a->blob.size < b->blob.size ? 1 : -1)
					    : (a > b) - (a < b);
}

static struct batch plan_batch(struct unpacking *unpacking, const struct inputs *inputs)
{
	struct arena *arena = unpacking->arena;
	struct batch batch = { unpacking, arena_alloc(arena, inputs->len * sizeof *batch.jobs) };

	VEC_EACH(input, inputs) {
		struct job *job = &batch.jobs[input - inputs->at];

		job->unpacked.input = input;
		job->path =
			arena_printf(arena, "%s/%zu", unpacking->dir, unpacking->caches_named++);
		if (unpacking->cache && input->kind != INPUT_DIRECTORY)
			job->cached =
				arena_printf(arena, "%s/%*s%s", unpacking->cache, DIGEST_HEX_LEN,
					     "", input->pinned.hex[0] ? ".pinned" : "");
		VEC_PUSH(arena, &batch.by_size)->job = job;
	}
	VEC_SORT(&batch.by_size, compare_jobs);
	return batch;
}

static int count_member(void *entry_count, const struct member *member, struct err *err)
{
	return entry_count_add(entry_count, member, err);
}

static int count_paths(const struct budget *budget, const struct unpacked layers[], size_t count,
		       struct err *err)
{
	AUTO(entry_count_free)
	struct entry_count entry_count = { &budget->limits[LIMIT_IMAGE_ENTRIES] };

	for (size_t i = 0; i < count; i++) {
		if (layers[i].cache &&
		    layer_cache_each(layers[i].cache, count_member, &entry_count, err) < 0)
			return err_wrap(err, "%s", layers[i].input->name);
	}
	return 0;
}

static int add_layers(struct unpacking *unpacking, const struct inputs *inputs, struct err *err)
{
	struct batch batch = plan_batch(unpacking, inputs);

	if (unpack_batch(&batch, err) < 0)
		return -1;
	for (size_t i = 0; i < inputs->len; i++) {
		const struct unpacked *unpacked = &batch.jobs[i].unpacked;
		const struct input *input = unpacked->input;
		struct inputs inner = { 0 };
		bool is_image = false;

		if (input->kind == INPUT_ARCHIVE &&
		    saved_image_is(unpacked->cache, &is_image, err) < 0)
			return -1;
		if (!is_image) {
			*VEC_PUSH(unpacking->arena, &unpacking->layers) = *unpacked;
			continue;
		}
		if (count_paths(unpacking->budget, unpacked, 1, err) < 0)
			return -1;
		if (saved_image_expand(unpacking->input_context, input, unpacked->cache, &inner,
				       err) < 0)
			return err_wrap(err, "%s", input->name);
		if (add_layers(unpacking, &inner, err) < 0)
			return -1;
	}
	return 0;
}

int unpack_all(struct unpacking *unpacking, const struct inputs *inputs, struct err *err)
{
	size_t processors = parallel_processors();

	if (!unpacking->threads)
		unpacking->threads = processors < MOST_THREADS ? processors : MOST_THREADS;
	if (add_layers(unpacking, inputs, err) < 0)
		return -1;
	return count_paths(unpacking->budget, unpacking->layers.at, unpacking->layers.len, err);
}
