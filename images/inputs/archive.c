/* .deb and tar files, through libarchive. */
#include <archive_entry.h>
#include <errno.h>
#include <string.h>

#include "base/file.h"
#include "images/inputs/decode.h"
#include "images/tree/acl.h"
#include "images/tree/pax.h"

enum {
	LARGEST_CONTROL = 1 << 20
};

struct reader {
	struct layer_cache *cache;
	bool is_pinned;
	struct err *err;
};

/* A tar, or the ar file that a .deb is. Begin with open_first, and end with AUTO(cursor_close). */
struct cursor {
	struct stream *packed, *plain, *recorder;
	struct archive *archive;
	struct archive_entry *entry; /* NULL at the end */
	const struct buf *headers;   /* of that entry, as they were read */
};

static void cursor_close(struct cursor *cursor)
{
	release_archive(&cursor->archive);
	stream_close(&cursor->recorder);
	stream_close(&cursor->plain);
	stream_close(&cursor->packed);
}

static uint64_t position(const struct cursor *cursor)
{
	return (uint64_t)archive_filter_bytes(cursor->archive, 0);
}

/* In the C locale names keep their bytes, but with a warning that they cannot be converted. */
static int read_header(struct cursor *cursor)
{
	struct archive *archive = cursor->archive;
	int code = archive_read_next_header(archive, &cursor->entry);

	if (code == ARCHIVE_EOF)
		cursor->entry = NULL;
	else if ((code != ARCHIVE_OK &&
		  (code != ARCHIVE_WARN || archive_errno(archive) != EILSEQ)) ||
		 !archive_entry_pathname(cursor->entry))
		return stream_fail(archive, cursor->plain->err);
	cursor->headers = stream_recording(cursor->recorder, position(cursor));
	return 0;
}

static int advance(struct cursor *cursor)
{
	if (archive_read_data_skip(cursor->archive) != ARCHIVE_OK)
		return stream_fail(cursor->archive, cursor->plain->err);
	stream_record(cursor->recorder, position(cursor));
	return read_header(cursor);
}

/* Takes `packed` over. A map of holes is part of the headers, and libarchive keeps all of it. */
static int open_first(struct cursor *cursor, struct stream *packed, const struct limit *header_size,
		      bool pads)
{
	cursor->packed = packed;
	cursor->plain = stream_decompressed(packed);
	cursor->plain->pads = pads;
	cursor->recorder = stream_recorder(cursor->plain, header_size);
	cursor->archive = mem_check(archive_read_new());
	archive_read_support_format_tar(cursor->archive);
	archive_read_support_format_ar(cursor->archive);
	stream_record(cursor->recorder, 0);
	return stream_feed(cursor->recorder, cursor->archive) < 0 ? -1 : read_header(cursor);
}

static const struct limit *limit_of(const struct reader *reader, enum limit_id id)
{
	return &reader->cache->budget->limits[id];
}

static int read_inode(struct arena *arena, const struct cursor *tar, struct inode *inode,
		      struct err *err)
{
	struct archive_entry *entry = tar->entry;
	mode_t type = archive_entry_filetype(entry);
	bool is_device = S_ISCHR(type) || S_ISBLK(type);

	if ((uint64_t)archive_entry_uid(entry) >= UINT32_MAX ||
	    (uint64_t)archive_entry_gid(entry) >= UINT32_MAX)
		return err_set(err, ERR_INPUT, "its owner is no valid id");
	*inode = (struct inode){
		.mode = S_ISLNK(type) ? type | 0777 : archive_entry_mode(entry),
		.uid = (uint32_t)archive_entry_uid(entry),
		.gid = (uint32_t)archive_entry_gid(entry),
		.major = is_device ? (uint32_t)archive_entry_rdevmajor(entry) : 0,
		.minor = is_device ? (uint32_t)archive_entry_rdevminor(entry) : 0,
		.mtime = archive_entry_mtime(entry),
		.target = S_ISLNK(type) ? archive_entry_symlink(entry) : NULL,
		.size = (uint64_t)archive_entry_size(entry),
	};
	return pax_read(arena, tar->headers, inode, err);
}

static int read_bytes(const struct reader *reader, struct archive *tar)
{
	la_int64_t offset, written = 0;
	const void *bytes;
	size_t size;
	int code;

	while ((code = archive_read_data_block(tar, &bytes, &size, &offset)) == ARCHIVE_OK &&
	       offset >= written) {
		if (layer_cache_write(reader->cache, NULL, (size_t)(offset - written),
				      reader->err) < 0 ||
		    (size > 0 && layer_cache_write(reader->cache, bytes, size, reader->err) < 0))
			return -1;
		written = offset + (la_int64_t)size;
	}
	return code == ARCHIVE_EOF ? 0 : stream_fail(tar, reader->err);
}

static int read_member(const struct reader *reader, const struct cursor *tar)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct member member = { archive_entry_pathname(tar->entry),
				 archive_entry_hardlink(tar->entry) };

	if (read_inode(&arena, tar, &member.inode, reader->err) < 0 ||
	    layer_cache_add(reader->cache, &member, reader->err) < 0)
		return -1;
	if (archive_entry_acl_types(tar->entry) && !acl_is_pending(&member.inode))
		layer_cache_lose(reader->cache, "access control lists of NFSv4 or Solaris",
				 member.path);
	if (member.link || !S_ISREG(member.inode.mode) || reader->cache->is_dry_run)
		return limit_check(limit_of(reader, LIMIT_IMAGE_SIZE), member.inode.size,
				   reader->err);
	return read_bytes(reader, tar->archive);
}

/* A compressor's checksum comes after the tar's end. */
static int drain(const struct reader *reader, struct stream *stream)
{
	const void *bytes;
	size_t size;

	for (uint64_t total = 0; stream->next(stream, &bytes, &size) == 0; total += size) {
		if (size == 0)
			return 0;
		if (limit_check(limit_of(reader, LIMIT_IMAGE_SIZE), total, reader->err) < 0)
			break;
	}
	return -1;
}

static int read_tar(const struct reader *reader, struct cursor *tar)
{
	struct stream *stream = tar->plain;
	uint64_t data_end = 0, end;

	while (tar->entry) {
		if (!archive_entry_sparse_count(tar->entry))
			data_end = position(tar) + (uint64_t)archive_entry_size(tar->entry);
		if (read_member(reader, tar) < 0)
			return err_wrap(reader->err, "%.300s", archive_entry_pathname(tar->entry));
		if (advance(tar) < 0)
			return -1;
	}
	end = (uint64_t)archive_read_header_position(tar->archive);
	if (drain(reader, stream) < 0)
		return -1;
	if (data_end > stream->size || (!reader->is_pinned && end >= stream->size))
		return err_set(reader->err, ERR_INPUT,
			       "truncated: it stops before the blocks that end a tar file");
	if (stream->significant > end)
		return err_set(reader->err, ERR_INPUT,
			       "corrupt, or not a .deb or tar file: more follows a block of zeros");
	return 0;
}

static int read_control(const struct reader *reader, struct cursor *tar)
{
	struct layer_cache *cache = reader->cache;
	uint64_t size = 0;

	while (tar->entry) {
		const char *name = path_base(archive_entry_pathname(tar->entry));
		char block[4096];
		la_ssize_t got = 0;

		size += strlen(name) + (uint64_t)archive_entry_size(tar->entry);
		if (limit_check(limit_of(reader, LIMIT_IMAGE_SIZE), size, reader->err) < 0)
			return err_wrap(reader->err, "its control files");
		if (text_index(WORDS("preinst", "postinst"), name) >= 0 &&
		    !strstr(buf_text(&cache->scripts), name))
			buf_printf(&cache->scripts, "%s%s", cache->scripts.len ? " " : "", name);
		while (strcmp(name, "control") == 0 && cache->control.len < LARGEST_CONTROL &&
		       (got = archive_read_data(tar->archive, block, sizeof block)) > 0)
			buf_add(&cache->control, block, (size_t)got);
		if (got != 0 || advance(tar) < 0)
			return stream_fail(tar->archive, reader->err);
	}
	return drain(reader, tar->plain);
}

static int read_deb_part(const struct reader *reader, const struct cursor *deb, bool is_data)
{
	AUTO(cursor_close) struct cursor tar = { 0 };

	if (open_first(&tar, stream_of_entry(deb->archive, reader->err),
		       limit_of(reader, LIMIT_FILE_SIZE), false) < 0)
		return -1;
	return (is_data ? read_tar : read_control)(reader, &tar);
}

static int read_deb(const struct reader *reader, struct cursor *deb)
{
	reader->cache->rules = RULES_DPKG;
	while (deb->entry) {
		const char *name = archive_entry_pathname(deb->entry);

		if (text_after(name, "data.tar"))
			return read_deb_part(reader, deb, true);
		if ((text_after(name, "control.tar") && read_deb_part(reader, deb, false) < 0) ||
		    advance(deb) < 0)
			return -1;
	}
	return err_set(reader->err, ERR_INPUT, "truncated, or not a .deb: it has no data.tar");
}

int decode_archive(const struct blob *blob, bool is_pinned, struct layer_cache *cache,
		   struct err *err)
{
	struct reader reader = { cache, is_pinned, err };
	AUTO(cursor_close) struct cursor cursor = { 0 };

	err->kind = ERR_NONE;
	cache->rules = RULES_OCI;
	if (open_first(&cursor, stream_of_blob(blob, err), limit_of(&reader, LIMIT_FILE_SIZE),
		       is_pinned) < 0)
		return -1;
	if ((archive_format(cursor.archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_AR)
		return read_deb(&reader, &cursor);
	return read_tar(&reader, &cursor);
}

/* One whose first headers go on and on is an archive, which decode_archive then refuses. */
bool decode_is_archive(const char *path)
{
	static const struct limit peek_limit = { "file-size", UNIT_BYTES, LARGEST_CONTROL };
	struct err ignored = { ERR_NONE };
	struct stat st;
	struct blob blob = { path, 0, stat(path, &st) == 0 ? (uint64_t)st.st_size : 0 };
	AUTO(cursor_close) struct cursor cursor = { 0 };

	if (open_first(&cursor, stream_of_blob(&blob, &ignored), &peek_limit, false) < 0)
		return stream_recording(cursor.recorder, 0)->len > peek_limit.most;
	return cursor.entry || cursor.plain->significant == 0;
}
