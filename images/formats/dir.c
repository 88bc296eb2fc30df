/* A directory. It starts empty and a listing has nothing below a link, so no write can leave it. */
#include <fcntl.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/privilege.h"
#include "images/formats/format.h"
#include "images/tree/acl.h"
#include "images/tree/holes.h"

enum loss {
	LOST_OWNERS,
	LOST_DEVICES,
	LOST_XATTRS,
	LOSS_KINDS,
};

struct writer {
	const char *path;
	int root;
	bool is_unprivileged;
	struct content content;
	const char *first_lost[LOSS_KINDS];
};

static void writer_free(struct writer *writer)
{
	close_fd(&writer->root);
	content_end(&writer->content);
}

static void lose(struct writer *writer, enum loss loss, const char *path)
{
	if (!writer->first_lost[loss])
		writer->first_lost[loss] = path;
}

static bool is_device(const struct inode *inode)
{
	return S_ISCHR(inode->mode) || S_ISBLK(inode->mode);
}

static int create(struct writer *writer, const struct item *item, struct err *err)
{
	const struct inode *inode = item->inode;
	int root = writer->root, result = 0;

	if (is_device(inode) && writer->is_unprivileged)
		return 0;
	if (item_is_hard_link(item))
		result = linkat(root, inode->first_path, root, item->path, 0);
	else if (S_ISREG(inode->mode))
		return content_save(&writer->content, inode, root, item->path, err);
	else if (S_ISLNK(inode->mode))
		result = symlinkat(inode->target, root, item->path);
	else if (!S_ISDIR(inode->mode))
		result = mknodat(root, item->path, (inode->mode & S_IFMT) | 0600,
				 makedev(inode->major, inode->minor));
	else if (inode->number > 1)
		result = mkdirat(root, item->path, 0700);
	if (result < 0 && is_device(inode))
		lose(writer, LOST_DEVICES, item->path);
	else if (result < 0)
		return err_sys(err, "cannot create %s", item->path);
	return interrupt_check(err);
}

static void set_xattr(struct writer *writer, const struct item *item, const struct xattr *xattr)
{
	AUTO(arena_free) struct arena arena = { 0 };

	if (lsetxattr(path_join(&arena, writer->path, item->path), xattr->name, xattr->value,
		      xattr->size, 0) < 0)
		lose(writer, LOST_XATTRS, item->path);
}

/* The access list comes last: it may take away the owner's right to set the others. */
static void set_xattrs(struct writer *writer, const struct item *item)
{
	const struct xattr *access = inode_xattr(item->inode, ACL_ACCESS_NAME);

	VEC_EACH(xattr, &item->inode->xattrs) {
		if (xattr != access)
			set_xattr(writer, item, xattr);
	}
	if (access)
		set_xattr(writer, item, access);
}

/* The order matters: a change of owner clears set-id bits and capabilities. */
static int finish(struct writer *writer, const struct item *item, struct err *err)
{
	const struct inode *inode = item->inode;
	struct timespec times[2] = { { inode->mtime }, { inode->mtime } };
	mode_t mode = inode->mode & 07777;
	struct stat st;

	if (item_is_hard_link(item) ||
	    (is_device(inode) && fstatat(writer->root, item->path, &st, AT_SYMLINK_NOFOLLOW) < 0))
		return 0;
	if (writer->is_unprivileged) {
		mode = (mode & 01777) | (S_ISDIR(inode->mode) ? S_IRWXU : S_IRUSR);
	} else if (fchownat(writer->root, item->path, inode->uid, inode->gid, AT_SYMLINK_NOFOLLOW) <
		   0) {
		lose(writer, LOST_OWNERS, item->path);
		mode &= 01777; /* it would grant the builder's rights, not the owner's */
	}
	if (!writer->is_unprivileged)
		set_xattrs(writer, item);
	if (utimensat(writer->root, item->path, times, AT_SYMLINK_NOFOLLOW) < 0 ||
	    (!S_ISLNK(inode->mode) && fchmodat(writer->root, item->path, mode, 0) < 0))
		return err_sys(err, "cannot finish %s", item->path);
	return interrupt_check(err);
}

/* Until its own turn comes, last of all, the root is closed to others. */
static int write_all(struct writer *writer, const struct listing *listing, struct err *err)
{
	if (mkdir(writer->path, 0700) < 0)
		return err_sys(err, "cannot create %s", writer->path);
	if ((writer->root = file_open(writer->path, O_RDONLY | O_DIRECTORY, err)) < 0)
		return -1;
	/* Lists that it inherited from the directory above would pass on to every file. */
	ARRAY_EACH(kind, acl_kinds)
		fremovexattr(writer->root, kind->name);
	VEC_EACH(item, listing) {
		if (create(writer, item, err) < 0)
			return -1;
	}
	for (size_t i = listing->len; i-- > 0;) {
		if (finish(writer, &listing->at[i], err) < 0)
			return -1;
	}
	return 0;
}

int format_write_unprivileged(const struct listing *listing, const char *path, struct err *err)
{
	AUTO(writer_free) struct writer writer = { path, -1, true };

	return write_all(&writer, listing, err);
}

static int write_dir(const struct image *image, const char *path, struct err *err)
{
	static const char *const names[] = { "owners and set-id bits", "devices",
					     "extended attributes" };
	AUTO(privilege_lower) bool root = privilege_raise();
	AUTO(writer_free) struct writer writer = { path, -1 };

	if (write_all(&writer, &image->listing, err) < 0)
		return -1;
	for (size_t i = 0; i < LOSS_KINDS; i++) {
		if (writer.first_lost[i])
			log_warning("dir cannot hold %s %s, as at %s", names[i],
				    geteuid() ? "without root" : "here", writer.first_lost[i]);
	}
	return 0;
}

const struct format format_dir = { "dir", true, NULL, write_dir };
