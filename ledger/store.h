/* The store: read-only files, each named by its SHA-256. A file appears whole or not at all. */
#pragma once

#include "base/buf.h"
#include "base/digest.h"
#include "base/map.h"
#include "ledger/lab.h"

struct artifact {
	struct digest digest;
	uint64_t size;
	const char *kind, *name; /* for people and queries; no part of its identity */
};

struct artifacts {
	struct artifact *at;
	size_t len, cap;
};

/* From a row with the columns sha256, size, kind and name. */
struct artifact artifact_of_row(const struct rows *rows, const struct row *row);

char *store_path(struct arena *arena, const struct lab *lab, const struct digest *digest);
bool store_has(const struct lab *lab, const struct digest *digest);
/* 0 if the store lacks it. */
uint64_t store_size(const struct lab *lab, const struct digest *digest);
/* Fails with ERR_INTEGRITY if the stored bytes are missing or no longer match their name. */
int store_verify(const struct lab *lab, const struct digest *want, struct err *err);

/* Appends an artifact's bytes, once they are verified. For documents, not images. */
int store_read(const struct lab *lab, const struct digest *want, struct buf *out, struct err *err);

/*
 * Reads back a finished file inside the lab, moves it into the store, and fills in the digest
 * and size of `artifact`. If that already has a digest, other bytes are ERR_INTEGRITY and stay put.
 */
int store_adopt(const struct lab *lab, const char *path, struct artifact *artifact,
		struct err *err);
/* Stores bytes, and fills in the digest and size of `artifact`. */
int store_put(const struct lab *lab, const void *bytes, size_t size, struct artifact *artifact,
	      struct err *err);

struct staged_file {
	const char *path;
	struct digest digest;
};

/*
 * Many files on their way into the store, which wait for the disk together. None is there before
 * the commit. Starts zeroed but for `lab`; free it with AUTO(store_batch_free).
 */
struct store_batch {
	const struct lab *lab;
	struct arena arena;
	VEC(struct staged_file) files;
	struct map digests;
};

/* Takes a finished, read-only file in the lab's scratch directory, which the caller has hashed. */
void store_batch_add(struct store_batch *batch, const char *path, const struct digest *digest);
/* As store_put. */
int store_batch_put(struct store_batch *batch, const void *bytes, size_t size,
		    struct artifact *artifact, struct err *err);
int store_batch_commit(struct store_batch *batch, struct err *err);
void store_batch_free(struct store_batch *batch);

/* For a new lab: notes which files of the user's in store/ are named like artifacts. */
int store_note_foreign(const struct lab *lab, struct err *err);
/* The names that were so noted. Those files are never removed. */
struct strs store_foreign(struct arena *arena, const struct lab *lab);
/* Whether a file is as store_adopt leaves one: regular, read-only and named by its hash. */
bool store_looks_adopted(const struct lab *lab, const struct digest *digest);
