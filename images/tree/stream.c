#include "images/tree/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/interrupt.h"

enum {
	STREAM_BLOCK = 1 << 17,
	TAR_BLOCK = 512,
	GZIP_WINDOW = 16 + MAX_WBITS, /* zlib's way to ask for the gzip wrapper */
};

int stream_fail(struct archive *archive, struct err *err)
{
	const char *why = archive_error_string(archive);

	if (err->kind != ERR_NONE)
		return -1;
	return err_set(err, ERR_INPUT, "truncated or corrupt, or not a .deb or tar file (%s)",
		       why ? why : "it cannot be decoded");
}

void release_archive(struct archive **archive)
{
	archive_read_free(*archive);
}

void stream_close(struct stream **stream)
{
	if (*stream && (*stream)->close)
		(*stream)->close(*stream);
	free(*stream);
}

static la_ssize_t feed(struct archive *archive, void *context, const void **bytes)
{
	struct stream *stream = context;
	size_t size;

	if (stream->next(stream, bytes, &size) == 0)
		return (la_ssize_t)size;
	archive_set_error(archive, EIO, "its input failed");
	return -1;
}

int stream_feed(struct stream *stream, struct archive *archive)
{
	return archive_read_open(archive, stream, NULL, feed, NULL) == ARCHIVE_OK
		       ? 0
		       : stream_fail(archive, stream->err);
}

struct blob_stream {
	struct stream stream;
	struct blob rest;
	int fd;
	char block[STREAM_BLOCK];
};

static int next_of_blob(struct stream *stream, const void **bytes, size_t *size)
{
	struct blob_stream *self = (struct blob_stream *)stream;
	struct blob *rest = &self->rest;

	if (self->fd < 0 && (self->fd = file_open(rest->path, O_RDONLY, stream->err)) < 0)
		return err_blame_input(stream->err);
	*bytes = self->block;
	*size = rest->size < STREAM_BLOCK ? rest->size : STREAM_BLOCK;
	if (pread(self->fd, self->block, *size, (off_t)rest->offset) != (ssize_t)*size)
		return err_set(stream->err, ERR_HOST, "cannot read all of %s", rest->path);
	rest->offset += *size;
	rest->size -= *size;
	return interrupt_check(stream->err);
}

static void close_blob(struct stream *stream)
{
	close_fd(&((struct blob_stream *)stream)->fd);
}

struct stream *stream_of_blob(const struct blob *blob, struct err *err)
{
	struct blob_stream *self = mem_check(malloc(sizeof *self));

	self->stream = (struct stream){ next_of_blob, close_blob, err };
	self->rest = *blob;
	self->fd = -1;
	return &self->stream;
}

struct entry_stream {
	struct stream stream;
	struct archive *archive;
};

static int read_entry(struct archive *archive, const void **bytes, size_t *size, struct err *err)
{
	la_int64_t offset;
	int code = archive_read_data_block(archive, bytes, size, &offset);

	if (code == ARCHIVE_EOF)
		*size = 0;
	return code == ARCHIVE_OK || code == ARCHIVE_EOF ? 0 : stream_fail(archive, err);
}

static int next_of_entry(struct stream *stream, const void **bytes, size_t *size)
{
	return read_entry(((struct entry_stream *)stream)->archive, bytes, size, stream->err);
}

struct stream *stream_of_entry(struct archive *archive, struct err *err)
{
	struct entry_stream *self = mem_check(malloc(sizeof *self));

	*self = (struct entry_stream){ { next_of_entry, NULL, err }, archive };
	return &self->stream;
}

/* libarchive does not check gzip's CRC, so zlib reads that format. */
struct decompressor {
	struct stream stream;
	struct stream replay; /* `inner` again, from the block that was peeked at */
	struct stream *inner;
	const void *peeked;
	size_t peeked_size;
	bool is_started, has_ended, is_gzip, is_between_members;
	struct archive *raw;
	z_stream zlib;
	unsigned char block[STREAM_BLOCK];
};

static int next_of_replay(struct stream *stream, const void **bytes, size_t *size)
{
	struct decompressor *self =
		(struct decompressor *)((char *)stream - offsetof(struct decompressor, replay));

	if (self->peeked_size == 0)
		return self->inner->next(self->inner, bytes, size);
	*bytes = self->peeked;
	*size = self->peeked_size;
	self->peeked_size = 0;
	return 0;
}

static int start(struct decompressor *self)
{
	struct archive_entry *entry;

	self->is_started = true;
	if (self->inner->next(self->inner, &self->peeked, &self->peeked_size) < 0)
		return -1;
	if (self->peeked_size == 0)
		return err_set(self->stream.err, ERR_INPUT, "it is empty");
	self->is_gzip = self->peeked_size >= 3 && memcmp(self->peeked, "\x1f\x8b\x08", 3) == 0;
	if (self->is_gzip) {
		mem_check(inflateInit2(&self->zlib, GZIP_WINDOW) == Z_OK ? self : NULL);
		return 0;
	}
	/* Only filters that are built in: libarchive runs other programs for the rest. */
	self->raw = mem_check(archive_read_new());
	archive_read_support_filter_bzip2(self->raw);
	archive_read_support_filter_xz(self->raw);
	archive_read_support_filter_zstd(self->raw);
	archive_read_support_format_raw(self->raw);
	if (stream_feed(&self->replay, self->raw) < 0 ||
	    archive_read_next_header(self->raw, &entry) != ARCHIVE_OK)
		return stream_fail(self->raw, self->stream.err);
	return 0;
}

static int next_of_gzip(struct decompressor *self, size_t *size)
{
	z_stream *zlib = &self->zlib;

	zlib->next_out = self->block;
	zlib->avail_out = sizeof self->block;
	while (zlib->avail_out == sizeof self->block) {
		const void *bytes = zlib->next_in;
		size_t got = zlib->avail_in;
		int code;

		if (got == 0 && next_of_replay(&self->replay, &bytes, &got) < 0)
			return -1;
		zlib->next_in = (Bytef *)bytes;
		zlib->avail_in = (uInt)got;
		/* Another member may follow the first, or padding. */
		if (self->is_between_members && (got == 0 || *zlib->next_in == 0))
			break;
		code = inflate(zlib, Z_NO_FLUSH);
		self->is_between_members = code == Z_STREAM_END;
		if (code != Z_OK && (code != Z_STREAM_END || inflateReset(zlib) != Z_OK))
			return err_set(self->stream.err, ERR_INPUT,
				       "truncated or corrupt gzip data (%s)",
				       zlib->msg ? zlib->msg : "it ends early");
	}
	*size = sizeof self->block - zlib->avail_out;
	return 0;
}

static int next_decompressed(struct stream *stream, const void **bytes, size_t *size)
{
	struct decompressor *self = (struct decompressor *)stream;
	size_t used;

	if ((!self->is_started && start(self) < 0) || interrupt_check(stream->err) < 0)
		return -1;
	*bytes = self->block;
	*size = 0;
	if (self->has_ended)
		return 0;
	if ((self->is_gzip ? next_of_gzip(self, size)
			   : read_entry(self->raw, bytes, size, stream->err)) < 0)
		return -1;
	for (used = *size; used > 0 && ((const char *)*bytes)[used - 1] == 0;)
		used--;
	stream->significant = used ? stream->size + used : stream->significant;
	stream->size += *size;
	self->has_ended = *size == 0;
	if (self->has_ended && stream->pads) {
		*size = -stream->size % TAR_BLOCK;
		*bytes = memset(self->block, 0, *size);
	}
	return 0;
}

static void close_decompressor(struct stream *stream)
{
	struct decompressor *self = (struct decompressor *)stream;

	if (self->is_gzip)
		inflateEnd(&self->zlib);
	archive_read_free(self->raw);
}

struct stream *stream_decompressed(struct stream *inner)
{
	struct decompressor *self = mem_check(calloc(1, sizeof *self));

	self->stream = (struct stream){ next_decompressed, close_decompressor, inner->err };
	self->replay = (struct stream){ next_of_replay, NULL, inner->err };
	self->inner = inner;
	return &self->stream;
}

struct recorder {
	struct stream stream;
	struct stream *inner;
	const struct limit *limit;
	const void *block;
	uint64_t block_start, block_end;
	bool is_recording;
	uint64_t start;
	struct buf kept;
};

static void keep_until(struct recorder *self, uint64_t end)
{
	uint64_t from = self->start + self->kept.len;

	if (self->is_recording && from >= self->block_start && from < end && end <= self->block_end)
		buf_add(&self->kept, (const char *)self->block + (from - self->block_start),
			end - from);
}

static int next_recorded(struct stream *stream, const void **bytes, size_t *size)
{
	struct recorder *self = (struct recorder *)stream;

	keep_until(self, self->block_end);
	if (limit_check(self->limit, self->kept.len, stream->err) < 0)
		return err_wrap(stream->err, "the headers of one entry");
	if (self->inner->next(self->inner, bytes, size) < 0)
		return -1;
	self->block = *bytes;
	self->block_start = self->block_end;
	self->block_end += *size;
	return 0;
}

static void close_recorder(struct stream *stream)
{
	buf_free(&((struct recorder *)stream)->kept);
}

struct stream *stream_recorder(struct stream *inner, const struct limit *limit)
{
	struct recorder *self = mem_check(malloc(sizeof *self));

	*self = (struct recorder){ { next_recorded, close_recorder, inner->err }, inner, limit };
	return &self->stream;
}

void stream_record(struct stream *recorder, uint64_t position)
{
	struct recorder *self = (struct recorder *)recorder;

	self->is_recording = true;
	self->start = position;
	self->kept.len = 0;
}

const struct buf *stream_recording(struct stream *recorder, uint64_t position)
{
	struct recorder *self = (struct recorder *)recorder;

	keep_until(self, position);
	self->is_recording = false;
	return &self->kept;
}
