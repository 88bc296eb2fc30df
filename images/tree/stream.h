/* Bytes in blocks, from a file or through a decompressor. Every checksum on the way is verified. */
#pragma once

#include <archive.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"
#include "base/limit.h"

/* A stretch of a file of the host's. */
struct blob {
	const char *path;
	uint64_t offset, size;
};

struct stream {
	/* The next block, valid until the next call. `size` is 0 at the end. */
	int (*next)(struct stream *stream, const void **bytes, size_t *size);
	void (*close)(struct stream *stream);
	struct err *err; /* shared by a whole chain; the first failure stays in it */

	/* Of a decompressed stream: */
	bool pads; /* to a whole block of tar's, with zeros */
	uint64_t size,
		significant; /* so far: its bytes, and those up to the last that is not zero */
};

/* These fail only later, in `next`. Close them with AUTO(stream_close), outermost first. */
struct stream *stream_of_blob(const struct blob *blob, struct err *err);
/* The bytes of the entry that `archive` is at. */
struct stream *stream_of_entry(struct archive *archive, struct err *err);
/* `inner` without any gzip, bzip2, xz or zstd compression. */
struct stream *stream_decompressed(struct stream *inner);
/* `inner` as it is, with a means to see again what a reader took from it, up to `limit` bytes. */
struct stream *stream_recorder(struct stream *inner, const struct limit *limit);
void stream_close(struct stream **stream);

/* Starts a recorder at `position`, which must not lie before its latest block. */
void stream_record(struct stream *recorder, uint64_t position);
/* Stops it, and returns the bytes from there to `position`. They last until it starts again. */
const struct buf *stream_recording(struct stream *recorder, uint64_t position);

/* Has `archive` read from the stream. */
int stream_feed(struct stream *stream, struct archive *archive);
/* Blames the input for what libarchive reports, unless the stream beneath has failed already. */
int stream_fail(struct archive *archive, struct err *err);
void release_archive(struct archive **archive);
