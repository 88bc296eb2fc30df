#include "images/tree/inode.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"

enum {
	POUR_BLOCK = 1 << 18
};

void inode_set_xattr(struct arena *arena, struct inode *inode, const struct xattr *xattr)
{
	size_t at = 0;

	if (!xattr->name[0])
		return;
	while (at < inode->xattrs.len && strcmp(inode->xattrs.at[at].name, xattr->name) < 0)
		at++;
	if (at == inode->xattrs.len || strcmp(inode->xattrs.at[at].name, xattr->name) != 0) {
		VEC_PUSH(arena, &inode->xattrs)->size = 0;
		memmove(&inode->xattrs.at[at + 1], &inode->xattrs.at[at],
			(inode->xattrs.len - 1 - at) * sizeof *xattr);
	}
	inode->xattrs.at[at] = *xattr;
}

const struct xattr *inode_xattr(const struct inode *inode, const char *name)
{
	VEC_EACH(xattr, &inode->xattrs) {
		if (strcmp(xattr->name, name) == 0)
			return xattr;
	}
	return NULL;
}

void inode_remove_xattr(struct inode *inode, const struct xattr *xattr)
{
	size_t at = (size_t)(xattr - inode->xattrs.at);

	memmove(&inode->xattrs.at[at], xattr + 1, (--inode->xattrs.len - at) * sizeof *xattr);
}

uint32_t inode_device_number(const struct inode *inode)
{
	return (inode->minor & 0xff) | inode->major << 8 | (inode->minor & ~0xffU) << 12;
}

static int open_holder(struct content *content, const char *holder, struct err *err)
{
	int fd;

	if (content->holder == holder)
		return 0;
	if ((fd = file_open(holder, O_RDONLY, err)) < 0)
		return -1;
	if (content->holder)
		close_fd(&content->fd);
	if (!content->block)
		content->block = mem_check(malloc(POUR_BLOCK));
	content->holder = holder;
	content->fd = fd;
	return 0;
}

int content_pour(struct content *content, const struct inode *inode, content_sink *sink,
		 void *context, struct err *err)
{
	if (inode->size == 0)
		return 0;
	if (inode->bytes)
		return sink(context, inode->bytes, inode->size, err);
	if (open_holder(content, inode->holder, err) < 0)
		return -1;
	for (uint64_t done = 0; done < inode->size;) {
		size_t size = inode->size - done < POUR_BLOCK ? inode->size - done : POUR_BLOCK;
		ssize_t got =
			pread(content->fd, content->block, size, (off_t)(inode->offset + done));

		if (got < 0)
			return err_sys(err, "cannot read %s", inode->holder);
		if ((size_t)got < size)
			return err_set(err, ERR_HOST, "%s shrank while it was read", inode->holder);
		if (interrupt_check(err) < 0 || sink(context, content->block, size, err) < 0)
			return -1;
		done += size;
	}
	return 0;
}

static int add_to_buf(void *buf, const char *bytes, size_t size, struct err *err)
{
	(void)err;
	buf_add(buf, bytes, size);
	return 0;
}

int content_read(const struct inode *inode, struct buf *out, struct err *err)
{
	AUTO(content_end) struct content content = { 0 };

	return content_pour(&content, inode, add_to_buf, out, err);
}

void content_end(struct content *content)
{
	if (content->holder)
		close_fd(&content->fd);
	free(content->block);
	*content = (struct content){ 0 };
}
