/* squashfs, through libsquashfs, compressed with zstd. */
#include <sqfs/block_processor.h>
#include <sqfs/block_writer.h>
#include <sqfs/compressor.h>
#include <sqfs/dir_writer.h>
#include <sqfs/error.h>
#include <sqfs/frag_table.h>
#include <sqfs/id_table.h>
#include <sqfs/inode.h>
#include <sqfs/io.h>
#include <sqfs/meta_writer.h>
#include <sqfs/super.h>
#include <sqfs/xattr_writer.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "images/formats/format.h"

enum {
	BLOCK = 1 << 17,
	DEVICE_BLOCK = 4096, /* a block device would hide a shorter tail */
	ZSTD_LEVEL = 3,
	BLOCKS_IN_FLIGHT = 32,
};

#define NO_XATTRS UINT32_MAX

struct slot {
	sqfs_inode_generic_t *inode;
	uint64_t reference;
	bool is_written;
};

struct writer {
	const struct listing *listing;
	struct slot *slots; /* by inode number */
	struct content content;
	sqfs_super_t super;
	sqfs_file_t *file;
	sqfs_compressor_t *compressor, *decompressor;
	sqfs_block_writer_t *blocks;
	sqfs_frag_table_t *fragments;
	sqfs_block_processor_t *processor;
	sqfs_id_table_t *ids;
	sqfs_xattr_writer_t *xattrs;
	sqfs_meta_writer_t *inode_table, *directory_table;
	sqfs_dir_writer_t *directories;
};

static void writer_free(struct writer *writer)
{
	void *objects[] = {
		writer->directories,  writer->directory_table, writer->inode_table, writer->xattrs,
		writer->ids,	      writer->processor,       writer->fragments,   writer->blocks,
		writer->decompressor, writer->compressor,      writer->file
	};

	ARRAY_EACH(object, objects) {
		if (*object)
			sqfs_destroy(*object);
	}
	for (size_t i = 0; i <= writer->listing->len; i++)
		free(writer->slots[i].inode);
	free(writer->slots);
	content_end(&writer->content);
}

static int check(int code, struct err *err)
{
	if (code == SQFS_ERROR_IO)
		return err_sys(err, "cannot write the image");
	if (code == SQFS_ERROR_OVERFLOW)
		return err_set(err, ERR_INPUT, "squashfs cannot hold so many owners or entries");
	return code < 0 ? err_set(err, ERR_HOST, "libsquashfs failed with error %d", code) : 0;
}

static int make_compressor(sqfs_u16 flags, sqfs_compressor_t **out, struct err *err)
{
	sqfs_compressor_config_t config;

	sqfs_compressor_config_init(&config, SQFS_COMP_ZSTD, BLOCK, flags);
	config.level = ZSTD_LEVEL;
	return check(sqfs_compressor_create(&config, out), err);
}

static int start(struct writer *writer, const struct image *image, const char *path,
		 struct err *err)
{
	if (!(writer->file = sqfs_open_file(path, 0)))
		return err_sys(err, "cannot create %s", path);
	sqfs_super_init(&writer->super, BLOCK, (sqfs_u32)image->epoch, SQFS_COMP_ZSTD);
	if (make_compressor(0, &writer->compressor, err) < 0 ||
	    make_compressor(SQFS_COMP_FLAG_UNCOMPRESS, &writer->decompressor, err) < 0 ||
	    check(sqfs_super_write(&writer->super, writer->file), err) < 0)
		return -1;
	writer->blocks = mem_check(sqfs_block_writer_create(writer->file, DEVICE_BLOCK, 0));
	writer->fragments = mem_check(sqfs_frag_table_create(0));
	writer->ids = mem_check(sqfs_id_table_create(0));
	writer->xattrs = mem_check(sqfs_xattr_writer_create(0));
	writer->inode_table =
		mem_check(sqfs_meta_writer_create(writer->file, writer->compressor, 0));
	writer->directory_table = mem_check(sqfs_meta_writer_create(
		writer->file, writer->compressor, SQFS_META_WRITER_KEEP_IN_MEMORY));
	writer->directories = mem_check(sqfs_dir_writer_create(writer->directory_table, 0));
	/* With a file and a decompressor, it compares duplicates byte for byte, not by a short
	 * hash. */
	return check(sqfs_block_processor_create_ex(
			     &(sqfs_block_processor_desc_t){
				     sizeof(sqfs_block_processor_desc_t), BLOCK,
				     image->threads ? (sqfs_u32)image->threads : 1,
				     BLOCKS_IN_FLIGHT, writer->compressor, writer->blocks,
				     writer->fragments, writer->file, writer->decompressor },
			     &writer->processor),
		     err);
}

static int append(void *processor, const char *bytes, size_t size, struct err *err)
{
	return check(sqfs_block_processor_append(processor, bytes, size), err);
}

static int write_data(struct writer *writer, struct err *err)
{
	VEC_EACH(item, writer->listing) {
		if (!S_ISREG(item->inode->mode) || item_is_hard_link(item))
			continue;
		if (check(sqfs_block_processor_begin_file(writer->processor,
							  &writer->slots[item->inode->number].inode,
							  NULL, 0),
			  err) < 0 ||
		    content_pour(&writer->content, item->inode, append, writer->processor, err) <
			    0 ||
		    check(sqfs_block_processor_end_file(writer->processor), err) < 0)
			return -1;
	}
	return check(sqfs_block_processor_finish(writer->processor), err);
}

static int add_xattrs(struct writer *writer, const struct inode *inode, sqfs_u32 *index,
		      struct err *err)
{
	*index = NO_XATTRS;
	if (inode->xattrs.len == 0)
		return 0;
	if (check(sqfs_xattr_writer_begin(writer->xattrs, 0), err) < 0)
		return -1;
	VEC_EACH(xattr, &inode->xattrs) {
		if (check(sqfs_xattr_writer_add(writer->xattrs, xattr->name, xattr->value,
						xattr->size),
			  err) < 0)
			return -1;
	}
	return check(sqfs_xattr_writer_end(writer->xattrs, index), err);
}

static int make_directory(struct writer *writer, const struct item *item, sqfs_u32 xattrs,
			  struct slot *slot, struct err *err)
{
	const struct item *parent = &writer->listing->at[item->parent];
	uint32_t links = 2;

	if (check(sqfs_dir_writer_begin(writer->directories, 0), err) < 0)
		return -1;
	for (const struct item *child = item + 1; child < item + item->extent;
	     child += child->extent) {
		const struct inode *inode = child->inode;

		links += S_ISDIR(inode->mode);
		if (check(sqfs_dir_writer_add_entry(
				  writer->directories, path_base(child->path), inode->number,
				  writer->slots[inode->number].reference, (sqfs_u16)inode->mode),
			  err) < 0)
			return -1;
	}
	if (check(sqfs_dir_writer_end(writer->directories), err) < 0)
		return -1;
	slot->inode = mem_check(sqfs_dir_writer_create_inode(
		writer->directories, 0, xattrs,
		parent == item ? writer->super.inode_count + 1 : parent->inode->number));
	*(slot->inode->base.type == SQFS_INODE_DIR ? &slot->inode->data.dir.nlink
						   : &slot->inode->data.dir_ext.nlink) = links;
	return 0;
}

static sqfs_inode_generic_t *make_special(const struct inode *inode)
{
	size_t len = inode->target ? strlen(inode->target) : 0;
	sqfs_inode_generic_t *made = mem_check(calloc(1, sizeof *made + len));

	if (inode->target) {
		made->base.type = SQFS_INODE_SLINK;
		made->data.slink = (sqfs_inode_slink_t){ inode->links, (sqfs_u32)len };
		made->payload_bytes_available = made->payload_bytes_used = (sqfs_u32)len;
		memcpy(made->extra, inode->target, len);
	} else if (S_ISFIFO(inode->mode)) {
		made->base.type = SQFS_INODE_FIFO;
		made->data.ipc.nlink = inode->links;
	} else {
		made->base.type = S_ISCHR(inode->mode) ? SQFS_INODE_CDEV : SQFS_INODE_BDEV;
		made->data.dev = (sqfs_inode_dev_t){ inode->links, inode_device_number(inode) };
	}
	return made;
}

static int write_inode(struct writer *writer, const struct item *item, struct err *err)
{
	const struct inode *inode = item->inode;
	struct slot *slot = &writer->slots[inode->number];
	sqfs_u32 xattrs, offset;
	sqfs_u64 block;

	if (add_xattrs(writer, inode, &xattrs, err) < 0 ||
	    (S_ISDIR(inode->mode) && make_directory(writer, item, xattrs, slot, err) < 0))
		return -1;
	if (!slot->inode)
		slot->inode = make_special(inode);
	if (xattrs != NO_XATTRS)
		sqfs_inode_set_xattr_index(slot->inode, xattrs);
	if (S_ISREG(inode->mode) && inode->links > 1) {
		sqfs_inode_make_extended(slot->inode);
		slot->inode->data.file_ext.nlink = inode->links;
	}
	slot->inode->base.mode = (sqfs_u16)inode->mode;
	slot->inode->base.mod_time = (sqfs_u32)inode->mtime;
	slot->inode->base.inode_number = inode->number;
	sqfs_meta_writer_get_position(writer->inode_table, &block, &offset);
	slot->reference = block << 16 | offset;
	slot->is_written = true;
	if (check(sqfs_id_table_id_to_index(writer->ids, inode->uid, &slot->inode->base.uid_idx),
		  err) < 0 ||
	    check(sqfs_id_table_id_to_index(writer->ids, inode->gid, &slot->inode->base.gid_idx),
		  err) < 0)
		return -1;
	return check(sqfs_meta_writer_write_inode(writer->inode_table, slot->inode), err);
}

/* A directory refers to its contents' inodes, so the listing is walked backwards. */
static int write_metadata(struct writer *writer, struct err *err)
{
	sqfs_super_t *super = &writer->super;

	VEC_EACH(item, writer->listing)
		super->inode_count += !item_is_hard_link(item);
	super->inode_table_start = writer->file->get_size(writer->file);
	for (size_t i = writer->listing->len; i-- > 0;) {
		const struct item *item = &writer->listing->at[i];

		if (!writer->slots[item->inode->number].is_written &&
		    (write_inode(writer, item, err) < 0 || interrupt_check(err) < 0))
			return err_wrap(err, "%s", item->path);
	}
	super->root_inode_ref = writer->slots[1].reference;
	if (check(sqfs_meta_writer_flush(writer->inode_table), err) < 0 ||
	    check(sqfs_meta_writer_flush(writer->directory_table), err) < 0)
		return -1;
	super->directory_table_start = writer->file->get_size(writer->file);
	if (check(sqfs_meta_write_write_to_file(writer->directory_table), err) < 0 ||
	    check(sqfs_frag_table_write(writer->fragments, writer->file, super, writer->compressor),
		  err) < 0 ||
	    check(sqfs_id_table_write(writer->ids, writer->file, super, writer->compressor), err) <
		    0)
		return -1;
	return check(
		sqfs_xattr_writer_flush(writer->xattrs, writer->file, super, writer->compressor),
		err);
}

static int write_squashfs(const struct image *image, const char *path, struct err *err)
{
	AUTO(writer_free)
	struct writer writer = { &image->listing,
				 mem_check(calloc(image->listing.len + 1, sizeof(struct slot))) };

	if (start(&writer, image, path, err) < 0 || write_data(&writer, err) < 0 ||
	    write_metadata(&writer, err) < 0)
		return -1;
	writer.super.bytes_used = writer.file->get_size(writer.file);
	if (check(sqfs_super_write(&writer.super, writer.file), err) < 0)
		return -1;
	return check(
		writer.file->truncate(writer.file, (writer.super.bytes_used + DEVICE_BLOCK - 1) /
							   DEVICE_BLOCK * DEVICE_BLOCK),
		err);
}

static bool has_known_prefix(const struct xattr *xattr)
{
	return text_after(xattr->name, "user.") || text_after(xattr->name, "trusted.") ||
	       text_after(xattr->name, "security.");
}

static const char *trim(struct inode *inode)
{
	if (trim_acls(inode))
		return LOSS_OF_ACLS;
	if (trim_xattrs(inode, has_known_prefix))
		return "extended attributes outside user, trusted and security";
	return trim_mtime(inode, 0, UINT32_MAX) ? "dates before 1970 or after 2106" : NULL;
}

const struct format format_squashfs = { "squashfs", false, trim, write_squashfs };
