/* SHA-256, the name of everything that pinlab keeps. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buf.h"

enum {
	DIGEST_HEX_LEN = 64,
	SHA512_HEX_LEN = 128,
};

struct digest {
	char hex[DIGEST_HEX_LEN + 1]; /* "" for none */
};

/* A digest in the making. Release it with AUTO(hasher_free). */
struct hasher {
	struct evp_md_ctx_st *context;
};

struct hasher hasher_new(void);
void hasher_add(struct hasher *hasher, const void *bytes, size_t size);
/* Appends "LENGTH:" and the bytes, so that no two sequences of fields hash alike. */
void digest_frame(struct buf *out, const void *bytes, size_t size);
/* Adds a field so framed. */
void hasher_add_field(struct hasher *hasher, const void *bytes, size_t size);
void hasher_add_text(struct hasher *hasher, const char *text);
struct digest hasher_finish(struct hasher *hasher);
/* Cheaper than a new one. */
void hasher_restart(struct hasher *hasher);
void hasher_free(struct hasher *hasher);

struct digest digest_bytes(const void *bytes, size_t size);
/* Hashes a whole file, wherever its offset stands. */
int digest_fd(int fd, struct digest *out, struct err *err);
int digest_file(const char *path, struct digest *out, struct err *err);
/* For checking a file against what its makers publish. */
int digest_file_sha512(const char *path, char hex[SHA512_HEX_LEN + 1], struct err *err);
/* HMAC-SHA-256, as the probe makes it. */
struct digest digest_keyed(const char *key, const char *text);
/* Reads 64 hex digits of either case. */
bool digest_parse(const char *text, struct digest *out);
bool digest_equal(const struct digest *a, const struct digest *b);
/* The hex digits, or NULL for none. */
const char *digest_or_null(const struct digest *digest);
/* 256 bits from the system's random source. */
struct digest digest_random(void);
