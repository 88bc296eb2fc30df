/*
 * ext4, through libext2fs: 4 KiB blocks, extents, no journal. The whole tree is known beforehand,
 * so each file and directory is laid down once, in order, and nothing is ever searched.
 */
#include <ext2fs/ext2fs.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "images/formats/format.h"
#include "images/tree/holes.h"

enum {
	BLOCK = HOLE_BLOCK,
	INODE_SIZE = 256,
	INODE_EXTENTS = 4,
	HALF_BLOCK_EXTENTS = BLOCK / sizeof(struct ext3_extent) / 2 - 1,
	BLOCKS_PER_GROUP = 8 * BLOCK,
	LOST_AND_FOUND = EXT2_GOOD_OLD_FIRST_INO,
	SPARE_INODES = 64,
	SPARE_BLOCKS = 256,
	XATTR_SPACE = BLOCK - sizeof(struct ext2_ext_attr_header) - sizeof(uint32_t),
};

struct run {
	blk64_t start, len;
	blk64_t logical; /* where it lies in its file */
};

struct writer {
	struct arena arena;
	const struct listing *listing;
	bool adds_lost_and_found; /* e2fsck wants one */
	ext2_filsys fs;
	int fd;
	blk64_t next_block;
	struct content content;
	struct extents *extents; /* of regular files, by inode number */

	/* Where the bytes of the current inode go: */
	VEC(struct run) runs;
	size_t run;
	uint64_t run_used;
};

static void writer_free(struct writer *writer)
{
	if (writer->fs)
		ext2fs_free(writer->fs);
	close_fd(&writer->fd);
	content_end(&writer->content);
	arena_free(&writer->arena);
}

static int check(errcode_t code, struct err *err)
{
	if (code == 0)
		return 0;
	initialize_ext2_error_table();
	return err_set(err, ERR_HOST, "cannot write the file system: %s", error_message(code));
}

static uint64_t blocks_for(uint64_t bytes)
{
	return (bytes + BLOCK - 1) / BLOCK;
}

static ext2_ino_t number_of(const struct inode *inode)
{
	return inode->number == 1 ? EXT2_ROOT_INO : LOST_AND_FOUND + inode->number - 1;
}

static uint8_t file_type(mode_t mode)
{
	static const uint8_t types[16] = {
		[S_IFREG >> 12] = EXT2_FT_REG_FILE, [S_IFDIR >> 12] = EXT2_FT_DIR,
		[S_IFCHR >> 12] = EXT2_FT_CHRDEV,   [S_IFBLK >> 12] = EXT2_FT_BLKDEV,
		[S_IFIFO >> 12] = EXT2_FT_FIFO,	    [S_IFLNK >> 12] = EXT2_FT_SYMLINK,
	};

	return types[(mode & S_IFMT) >> 12];
}

/* A directory's blocks in the making. The last entry of a block stretches to its end. */
struct directory {
	struct buf blocks;
	size_t last, used;
	uint32_t subdirectories;
};

static void directory_free(struct directory *directory)
{
	buf_free(&directory->blocks);
}

static void add_name(struct directory *directory, const char *name, ext2_ino_t number, mode_t mode)
{
	static const char empty[BLOCK];
	size_t len = strlen(name),
	       size = (offsetof(struct ext2_dir_entry_2, name) + len + 3) / 4 * 4;
	struct ext2_dir_entry_2 entry = { number, 0, (uint8_t)len, file_type(mode) };
	uint16_t shortened = (uint16_t)(directory->used - directory->last);

	if (directory->used + size > directory->blocks.len) {
		directory->used = directory->blocks.len;
		buf_add(&directory->blocks, empty, BLOCK);
	} else {
		memcpy(directory->blocks.data + directory->last +
			       offsetof(struct ext2_dir_entry_2, rec_len),
		       &shortened, sizeof shortened);
	}
	entry.rec_len = (uint16_t)(directory->blocks.len - directory->used);
	memcpy(entry.name, name, len);
	memcpy(directory->blocks.data + directory->used, &entry,
	       offsetof(struct ext2_dir_entry_2, name) + len);
	directory->last = directory->used;
	directory->used += size;
	directory->subdirectories += S_ISDIR(mode); /* with "." and "..", that is its link count */
}

static void fill_directory(const struct writer *writer, const struct item *item,
			   struct directory *directory)
{
	add_name(directory, ".", number_of(item->inode), S_IFDIR);
	add_name(directory, "..", number_of(writer->listing->at[item->parent].inode), S_IFDIR);
	if (item == writer->listing->at && writer->adds_lost_and_found)
		add_name(directory, "lost+found", LOST_AND_FOUND, S_IFDIR);
	for (const struct item *child = item + 1; child < item + item->extent;
	     child += child->extent)
		add_name(directory, path_base(child->path), number_of(child->inode),
			 child->inode->mode);
}

static int find_extents(struct writer *writer, struct err *err)
{
	const struct listing *listing = writer->listing;

	writer->extents = arena_alloc(&writer->arena, (listing->len + 1) * sizeof *writer->extents);
	VEC_EACH(item, listing) {
		if (!item_is_hard_link(item) &&
		    extents_find(&writer->arena, &writer->content, item->inode,
				 &writer->extents[item->inode->number], err) < 0)
			return err_wrap(err, "%s", item->path);
	}
	return 0;
}

static uint64_t data_blocks(const struct extents *extents)
{
	uint64_t blocks = 0;

	VEC_EACH(extent, extents)
		blocks += blocks_for(extent->size);
	return blocks;
}

/* Extents that the inode has no room for go in a tree, whose blocks are at least half full. */
static uint64_t tree_blocks(uint64_t extents)
{
	uint64_t blocks = 0;

	for (; extents > INODE_EXTENTS; blocks += extents)
		extents = extents / HALF_BLOCK_EXTENTS + 1;
	return blocks;
}

static uint64_t count_blocks(const struct writer *writer)
{
	uint64_t blocks = SPARE_BLOCKS;

	VEC_EACH(item, writer->listing) {
		AUTO(directory_free) struct directory directory = { 0 };
		const struct extents *extents = &writer->extents[item->inode->number];
		const struct inode *inode = item->inode;

		if (S_ISDIR(inode->mode))
			fill_directory(writer, item, &directory);
		if (!item_is_hard_link(item))
			blocks +=
				data_blocks(extents) + tree_blocks(extents->len) +
				blocks_for(directory.blocks.len) + (inode->xattrs.len > 0) +
				(inode->target &&
				 strlen(inode->target) >= sizeof((struct ext2_inode){ 0 }.i_block));
	}
	return blocks;
}

/* Each group has bitmaps, a part of the inode table, perhaps a copy of the descriptors, and splits
 * extents. */
static uint64_t with_overhead(uint64_t data, uint64_t inodes)
{
	uint64_t blocks = data, needed;

	for (;; blocks = needed) {
		uint64_t groups = blocks / BLOCKS_PER_GROUP + 1;

		needed = data + blocks_for(inodes * INODE_SIZE) +
			 groups * (8 + blocks_for(groups * EXT2_MIN_DESC_SIZE)) +
			 /* libext2fs drops a last group that is too small to be of use. */
			 (groups > 1 ? blocks_for(inodes * INODE_SIZE) / groups + 64 : 0);
		if (needed < inodes)
			needed = inodes; /* a group has no more inodes than blocks */
		if (needed <= blocks)
			return blocks;
	}
}

static int initialize(struct writer *writer, const struct image *image, const char *path,
		      struct err *err)
{
	uint64_t inodes =
		writer->listing->len + LOST_AND_FOUND + SPARE_INODES + image->size / (16 * BLOCK);
	uint64_t blocks = with_overhead(count_blocks(writer), inodes);
	uint32_t now = image->epoch > 0 ? (uint32_t)image->epoch : 1; /* 0 would mean the clock */
	struct ext2_super_block wanted = {
		.s_inodes_count = (uint32_t)inodes,
		.s_log_block_size = 2,
		.s_rev_level = EXT2_DYNAMIC_REV,
		.s_inode_size = INODE_SIZE,
		.s_feature_compat = EXT2_FEATURE_COMPAT_EXT_ATTR,
		.s_feature_incompat =
			EXT2_FEATURE_INCOMPAT_FILETYPE | EXT3_FEATURE_INCOMPAT_EXTENTS,
		.s_feature_ro_compat =
			EXT2_FEATURE_RO_COMPAT_SPARSE_SUPER | EXT2_FEATURE_RO_COMPAT_LARGE_FILE |
			EXT4_FEATURE_RO_COMPAT_DIR_NLINK | EXT4_FEATURE_RO_COMPAT_EXTRA_ISIZE,
	};
	struct ext2_super_block *super;

	if (image->size > 0 && image->size / BLOCK < blocks)
		return err_set(err, ERR_INPUT, "the tree needs %s; raise --size",
			       text_size(&writer->arena, blocks * BLOCK));
	blocks = image->size > 0 ? image->size / BLOCK : blocks;
	if (blocks > UINT32_MAX)
		return err_set(err, ERR_INPUT, "an image can be at most 16 TiB; lower --size");
	wanted.s_blocks_count = (uint32_t)blocks;
	if ((writer->fd = file_open(path, O_RDWR | O_CREAT | O_EXCL, err)) < 0)
		return -1;
	if (ftruncate(writer->fd, (off_t)(blocks * BLOCK)) < 0)
		return err_sys(err, "cannot write %s", path);
	if (check(ext2fs_initialize(path, EXT2_FLAG_RW | EXT2_FLAG_64BITS, &wanted, unix_io_manager,
				    &writer->fs),
		  err) < 0)
		return -1;
	super = writer->fs->super;
	writer->fs->now = super->s_mkfs_time = super->s_lastcheck = now;
	super->s_max_mnt_count = -1;
	super->s_flags |= EXT2_FLAGS_UNSIGNED_HASH;
	for (size_t i = 0; i < sizeof super->s_uuid; i++)
		super->s_uuid[i] = (uint8_t)strtoul(
			arena_copy(&writer->arena, image->contents.hex + 2 * i, 2), NULL, 16);
	for (ext2_ino_t number = 1; number < LOST_AND_FOUND; number++) {
		if (number != EXT2_ROOT_INO)
			ext2fs_inode_alloc_stats2(writer->fs, number, 1, false);
	}
	return check(ext2fs_allocate_tables(writer->fs), err);
}

static int allocate(struct writer *writer, const struct extent *extent, struct err *err)
{
	uint64_t blocks = blocks_for(extent->size), end = extent->offset / BLOCK + blocks;

	while (blocks > 0) {
		struct run *run = VEC_PUSH(&writer->arena, &writer->runs);
		blk64_t most = blocks < EXT_INIT_MAX_LEN ? blocks : EXT_INIT_MAX_LEN;

		if (check(ext2fs_new_range(writer->fs, 0, writer->next_block, most, NULL,
					   &run->start, &run->len),
			  err) < 0)
			return -1;
		run->len = run->len < most ? run->len : most;
		run->logical = end - blocks;
		ext2fs_block_alloc_stats_range(writer->fs, run->start, (blk_t)run->len, 1);
		writer->next_block = run->start + run->len;
		blocks -= run->len;
	}
	return 0;
}

static int write_to_runs(void *context, const char *bytes, size_t size, struct err *err)
{
	struct writer *writer = context;

	while (size > 0) {
		const struct run *run = &writer->runs.at[writer->run];
		uint64_t room = run->len * BLOCK - writer->run_used;
		ssize_t wrote = pwrite(writer->fd, bytes, size < room ? size : room,
				       (off_t)(run->start * BLOCK + writer->run_used));

		if (wrote < 0)
			return err_sys(err, "cannot write the image");
		bytes += wrote;
		size -= (size_t)wrote;
		writer->run_used = (uint64_t)wrote < room ? writer->run_used + (uint64_t)wrote : 0;
		writer->run += (uint64_t)wrote == room;
	}
	return 0;
}

static void release_extents(ext2_extent_handle_t *handle)
{
	ext2fs_extent_free(*handle);
}

/* The first few extents fit in the inode. For more, libext2fs grows a tree. */
static int map_runs(struct writer *writer, ext2_ino_t number, struct ext2_inode_large *disk,
		    struct err *err)
{
	struct ext3_extent_header header = { EXT3_EXT_MAGIC, 0, INODE_EXTENTS };
	AUTO(release_extents) ext2_extent_handle_t handle = NULL;
	struct ext3_extent extents[INODE_EXTENTS] = { 0 };

	for (; header.eh_entries < INODE_EXTENTS && header.eh_entries < writer->runs.len;
	     header.eh_entries++) {
		const struct run *run = &writer->runs.at[header.eh_entries];

		extents[header.eh_entries] =
			(struct ext3_extent){ (uint32_t)run->logical, (uint16_t)run->len, 0,
					      (uint32_t)run->start };
	}
	disk->i_flags |= EXT4_EXTENTS_FL;
	memcpy(disk->i_block, &header, sizeof header);
	memcpy((char *)disk->i_block + sizeof header, extents, sizeof extents);
	for (size_t i = INODE_EXTENTS; i < writer->runs.len; i++) {
		const struct run *run = &writer->runs.at[i];

		if (!handle && check(ext2fs_extent_open2(writer->fs, number,
							 (struct ext2_inode *)disk, &handle),
				     err) < 0)
			return -1;
		for (blk64_t j = 0; j < run->len; j++) {
			if (check(ext2fs_extent_set_bmap(handle, run->logical + j, run->start + j,
							 0),
				  err) < 0)
				return -1;
		}
		if (interrupt_check(err) < 0)
			return -1;
	}
	return 0;
}

static int write_data(struct writer *writer, const struct inode *body,
		      const struct extents *extents, struct err *err)
{
	writer->runs.len = writer->run = writer->run_used = 0;
	VEC_EACH(extent, extents) {
		if (allocate(writer, extent, err) < 0 ||
		    extent_pour(&writer->content, body, extent, write_to_runs, writer, err) < 0)
			return -1;
	}
	return 0;
}

static int write_body(struct writer *writer, ext2_ino_t number, const struct inode *body,
		      struct ext2_inode_large *disk, struct err *err)
{
	disk->i_size = (uint32_t)body->size;
	disk->i_size_high = (uint32_t)(body->size >> 32);
	if (S_ISCHR(body->mode) || S_ISBLK(body->mode)) {
		if (body->major < 256 && body->minor < 256)
			disk->i_block[0] = body->major << 8 | body->minor;
		else
			disk->i_block[1] = inode_device_number(body);
	}
	if (S_ISLNK(body->mode) && body->size < sizeof disk->i_block)
		memcpy(disk->i_block, body->bytes, body->size);
	else if (S_ISLNK(body->mode) || S_ISREG(body->mode) || S_ISDIR(body->mode)) {
		const struct extents whole = { &(struct extent){ 0, body->size }, 1 },
				     *extents = S_ISREG(body->mode) ? &writer->extents[body->number]
								    : &whole;

		disk->i_blocks = (uint32_t)(data_blocks(extents) * (BLOCK / 512));
		if (write_data(writer, body, extents, err) < 0)
			return -1;
		return map_runs(writer, number, disk, err);
	}
	return 0;
}

static void release_xattrs(struct ext2_xattr_handle **handle)
{
	if (*handle)
		ext2fs_xattrs_close(handle);
}

static int write_xattrs(const struct writer *writer, ext2_ino_t number, const struct inode *inode,
			struct err *err)
{
	AUTO(release_xattrs) struct ext2_xattr_handle *handle = NULL;

	VEC_EACH(xattr, &inode->xattrs) {
		if ((!handle && check(ext2fs_xattrs_open(writer->fs, number, &handle), err) < 0) ||
		    check(ext2fs_xattr_set(handle, xattr->name, xattr->value, xattr->size), err) <
			    0)
			return -1;
	}
	return 0;
}

/* `body` is the inode with a directory's blocks or a link's target as its bytes. */
static int write_inode(struct writer *writer, ext2_ino_t number, const struct inode *body,
		       struct err *err)
{
	uint32_t time = (uint32_t)body->mtime,
		 era = (uint32_t)((body->mtime - (int32_t)time) >> 32) & EXT4_EPOCH_MASK;
	struct ext2_inode_large disk = {
		.i_mode = (uint16_t)body->mode,
		.i_uid = (uint16_t)body->uid,
		.i_gid = (uint16_t)body->gid,
		.osd2.linux2 = { .l_i_uid_high = (uint16_t)(body->uid >> 16),
				 .l_i_gid_high = (uint16_t)(body->gid >> 16) },
		.i_links_count = (uint16_t)body->links,
		.i_atime = time,
		.i_ctime = time,
		.i_mtime = time,
		.i_crtime = time,
		.i_atime_extra = era,
		.i_ctime_extra = era,
		.i_mtime_extra = era,
		.i_crtime_extra = era,
		.i_extra_isize = sizeof disk - EXT2_GOOD_OLD_INODE_SIZE,
	};

	if (body->links > EXT2_LINK_MAX)
		return err_set(err, ERR_INPUT, "ext4 cannot hold over %d links or subdirectories",
			       EXT2_LINK_MAX);
	ext2fs_inode_alloc_stats2(writer->fs, number, 1, S_ISDIR(body->mode));
	if (write_body(writer, number, body, &disk, err) < 0 ||
	    check(ext2fs_write_inode_full(writer->fs, number, (struct ext2_inode *)&disk,
					  sizeof disk),
		  err) < 0)
		return -1;
	return write_xattrs(writer, number, body, err);
}

static int write_directory(struct writer *writer, ext2_ino_t number, struct inode body,
			   const struct directory *directory, struct err *err)
{
	body.bytes = directory->blocks.data;
	body.size = directory->blocks.len;
	body.links = directory->subdirectories;
	return write_inode(writer, number, &body, err);
}

static int write_item(struct writer *writer, const struct item *item, struct err *err)
{
	AUTO(directory_free) struct directory directory = { 0 };
	struct inode body = *item->inode;

	if (S_ISDIR(body.mode)) {
		fill_directory(writer, item, &directory);
		return write_directory(writer, number_of(&body), body, &directory, err);
	}
	if (body.target) {
		body.bytes = body.target;
		body.size = strlen(body.target);
	}
	return item_is_hard_link(item) ? 0 : write_inode(writer, number_of(&body), &body, err);
}

static int write_ext4(const struct image *image, const char *path, struct err *err)
{
	AUTO(writer_free)
	struct writer writer = { .listing = &image->listing,
				 .adds_lost_and_found = true,
				 .fd = -1 };
	AUTO(directory_free) struct directory found = { 0 };

	VEC_EACH(item, &image->listing)
		writer.adds_lost_and_found &= strcmp(item->path, "lost+found") != 0;
	add_name(&found, ".", LOST_AND_FOUND, S_IFDIR);
	add_name(&found, "..", EXT2_ROOT_INO, S_IFDIR);
	if (find_extents(&writer, err) < 0 || initialize(&writer, image, path, err) < 0 ||
	    (writer.adds_lost_and_found &&
	     write_directory(&writer, LOST_AND_FOUND, (struct inode){ S_IFDIR | 0700 }, &found,
			     err) < 0))
		return -1;
	VEC_EACH(item, &image->listing) {
		if (write_item(&writer, item, err) < 0 || interrupt_check(err) < 0)
			return err_wrap(err, "%s", item->path);
	}
	/* The caller flushes the file. */
	if (check(ext2fs_close2(writer.fs, EXT2_FLAG_FLUSH_NO_SYNC), err) < 0)
		return -1;
	writer.fs = NULL;
	return 0;
}

static const char *trim(struct inode *inode)
{
	size_t space = 0;

	VEC_EACH(xattr, &inode->xattrs) {
		space += EXT2_EXT_ATTR_LEN(strlen(xattr->name)) + EXT2_EXT_ATTR_SIZE(xattr->size);
		if (space > XATTR_SPACE) {
			inode_remove_xattr(inode, xattr);
			return "over 4 KiB of extended attributes on a file";
		}
	}
	return trim_mtime(inode, INT32_MIN, INT32_MAX + (3LL << 32))
		       ? "dates before 1901 or after 2446"
		       : NULL;
}

const struct format format_ext4 = { "ext4", false, trim, write_ext4 };
