/* tar and cpio, through libarchive. */
#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <locale.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "images/formats/format.h"
#include "images/tree/holes.h"
#include "images/tree/pax.h"

enum {
	ARCHIVE_BLOCK = 512,
	WRITE_BLOCK = 1 << 18,
};

/* Starts with the first three set; end it with AUTO(writer_free). */
struct writer {
	struct archive *archive;
	struct archive_entry *entry;
	int fd;
	struct content content;
	locale_t utf8;
	bool is_tar, keeps_holes;

	/* What libarchive made and is not yet written. A header waits apart, for pax_extend. */
	struct buf output, headers;
	bool is_in_header, is_abandoned;
	uint64_t size;
};

/* Adjusts the entry of one name of a file to the format. Returns whether it carries the bytes. */
typedef bool link_rule(struct archive_entry *entry, const struct item *item);

static void writer_free(struct writer *writer)
{
	archive_entry_free(writer->entry);
	/* Or it would pad out an unfinished file. archive_write_fail would leak its buffer. */
	writer->is_abandoned = true;
	archive_write_free(writer->archive);
	close_fd(&writer->fd);
	buf_free(&writer->output);
	buf_free(&writer->headers);
	content_end(&writer->content);
	uselocale(LC_GLOBAL_LOCALE);
	if (writer->utf8)
		freelocale(writer->utf8);
}

static la_ssize_t collect(struct archive *archive, void *context, const void *bytes, size_t size)
{
	struct writer *writer = context;

	(void)archive;
	if (writer->is_abandoned)
		return -1;
	buf_add(writer->is_in_header ? &writer->headers : &writer->output, bytes, size);
	return (la_ssize_t)size;
}

static int flush(struct writer *writer, size_t least, struct err *err)
{
	size_t size = writer->output.len;

	if (size < least)
		return 0;
	writer->size += size;
	writer->output.len = 0;
	return file_write_all(writer->fd, writer->output.data, size, err);
}

static int refusal(struct archive *archive, struct err *err)
{
	const char *why = archive_error_string(archive);

	return err_set(err, ERR_INPUT, "%s", why ? why : "the format cannot hold it");
}

static int write_bytes(void *context, const char *bytes, size_t size, struct err *err)
{
	struct writer *writer = context;

	return archive_write_data(writer->archive, bytes, size) < 0
		       ? refusal(writer->archive, err)
		       : flush(writer, WRITE_BLOCK, err);
}

static void describe(struct archive_entry *entry, const struct item *item)
{
	const struct inode *inode = item->inode;

	archive_entry_copy_pathname(entry, item->path);
	archive_entry_set_mode(entry, inode->mode);
	archive_entry_set_uid(entry, inode->uid);
	archive_entry_set_gid(entry, inode->gid);
	archive_entry_set_mtime(entry, inode->mtime, 0);
	archive_entry_set_rdevmajor(entry, inode->major);
	archive_entry_set_rdevminor(entry, inode->minor);
	archive_entry_copy_symlink(entry, inode->target);
	for (size_t i = inode->xattrs.len; i-- > 0;) { /* libarchive adds each in front */
		const struct xattr *xattr = &inode->xattrs.at[i];

		if (pax_is_plain(xattr->name))
			archive_entry_xattr_add_entry(entry, xattr->name, xattr->value,
						      xattr->size);
	}
}

static int describe_holes(struct writer *writer, const struct inode *inode, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct extents extents = { 0 };

	if (extents_find_if_sparse(&arena, &writer->content, inode, &extents, err) < 0)
		return -1;
	VEC_EACH(extent, &extents)
		archive_entry_sparse_add_entry(writer->entry, (la_int64_t)extent->offset,
					       (la_int64_t)extent->size);
	return 0;
}

static int write_header(struct writer *writer, const struct item *item, struct err *err)
{
	const char *sparse_name = NULL;
	int code;

	writer->headers.len = 0;
	writer->is_in_header = true;
	if ((code = archive_write_header(writer->archive, writer->entry)) < ARCHIVE_WARN)
		return refusal(writer->archive, err);
	writer->is_in_header = false;
	/* It warns of a name that is not UTF-8, and cuts such a name short if the file is sparse.
	 */
	if (code == ARCHIVE_WARN && archive_entry_sparse_count(writer->entry) > 0)
		sparse_name = item->path;
	if (writer->is_tar && (item->inode->xattrs.len > 0 || sparse_name))
		pax_extend(&writer->headers, item->inode, sparse_name);
	buf_add(&writer->output, writer->headers.data, writer->headers.len);
	return 0;
}

static int write_item(struct writer *writer, const struct item *item, link_rule *link,
		      struct err *err)
{
	struct archive_entry *entry = archive_entry_clear(writer->entry);
	const struct inode *inode = item->inode;
	bool has_bytes;

	describe(entry, item);
	has_bytes = link(entry, item);
	archive_entry_set_size(entry, has_bytes ? (la_int64_t)inode->size : 0);
	if ((has_bytes && writer->keeps_holes && describe_holes(writer, inode, err) < 0) ||
	    write_header(writer, item, err) < 0 ||
	    (has_bytes && content_pour(&writer->content, inode, write_bytes, writer, err) < 0))
		return -1;
	return archive_write_finish_entry(writer->archive) == ARCHIVE_OK
		       ? flush(writer, WRITE_BLOCK, err)
		       : refusal(writer->archive, err);
}

static int write_archive(const struct image *image, const char *path, int format, link_rule *link,
			 struct err *err)
{
	static const char zeros[ARCHIVE_BLOCK];
	AUTO(writer_free)
	struct writer writer = { mem_check(archive_write_new()), mem_check(archive_entry_new()),
				 file_open(path, O_WRONLY | O_CREAT | O_TRUNC, err) };

	if (writer.fd < 0)
		return -1;
	writer.is_tar = format == ARCHIVE_FORMAT_TAR_PAX_RESTRICTED;
	writer.keeps_holes = writer.is_tar && !image->fills_holes;
	/* Only in such a locale does libarchive write a UTF-8 name without calling it binary. */
	writer.utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	if (!writer.utf8)
		return err_sys(err, "this host lacks the locale C.UTF-8");
	uselocale(writer.utf8);
	archive_write_set_format(writer.archive, format);
	archive_write_set_format_option(writer.archive, "pax", "xattrheader", "SCHILY");
	archive_write_set_bytes_per_block(writer.archive, 0);
	if (archive_write_open(writer.archive, &writer, NULL, collect, NULL) != ARCHIVE_OK)
		return refusal(writer.archive, err);
	VEC_EACH(item, &image->listing) {
		if (write_item(&writer, item, link, err) < 0 || interrupt_check(err) < 0)
			return err_wrap(err, "%s", item->path);
	}
	if (archive_write_close(writer.archive) != ARCHIVE_OK)
		return refusal(writer.archive, err);
	buf_add(&writer.output, zeros, -(writer.size + writer.output.len) % ARCHIVE_BLOCK);
	return flush(&writer, 0, err);
}

static bool link_by_name(struct archive_entry *entry, const struct item *item)
{
	if (item_is_hard_link(item))
		archive_entry_copy_hardlink(entry, item->inode->first_path);
	return !item_is_hard_link(item);
}

static bool link_by_number(struct archive_entry *entry, const struct item *item)
{
	archive_entry_set_ino(entry, item->inode->number);
	archive_entry_set_nlink(entry, item->inode->links);
	return item->path == item->inode->last_path;
}

static int write_tar(const struct image *image, const char *path, struct err *err)
{
	return write_archive(image, path, ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, link_by_name, err);
}

static int write_cpio(const struct image *image, const char *path, struct err *err)
{
	return write_archive(image, path, ARCHIVE_FORMAT_CPIO_SVR4_NOCRC, link_by_number, err);
}

static const char *trim_for_cpio(struct inode *inode)
{
	if (trim_acls(inode))
		return LOSS_OF_ACLS;
	if (trim_xattrs(inode, NULL))
		return "extended attributes, such as capabilities";
	return trim_mtime(inode, 0, UINT32_MAX) ? "dates before 1970 or after 2106" : NULL;
}

const struct format format_tar = { "tar", false, NULL, write_tar };
const struct format format_cpio = { "cpio", false, trim_for_cpio, write_cpio, .fills_holes = true };
