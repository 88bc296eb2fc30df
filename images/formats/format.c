#include "images/formats/format.h"

#include <string.h>

#include "base/interrupt.h"
#include "base/log.h"
#include "images/tree/acl.h"
#include "images/tree/holes.h"

static const struct format *const formats[] = {
	&format_tar, &format_cpio, &format_ext4, &format_squashfs, &format_oci, &format_dir,
};

const struct format *format_named(const char *name, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs names = { 0 };

	for (size_t i = 0; i < ARRAY_LEN(formats); i++) {
		if (strcmp(formats[i]->name, name) == 0)
			return formats[i];
		strs_add(&arena, &names, formats[i]->name);
	}
	err_fill(err, ERR_INPUT, "unknown format '%s'; %s", name,
		 text_suggest(&arena, name, names.at));
	return NULL;
}

/* The paths that each kind of loss falls on. */
struct losses {
	struct arena arena;
	struct map paths;
};

static void losses_free(struct losses *losses)
{
	arena_free(&losses->arena);
}

static void note_loss(struct losses *losses, const char *loss, const char *path)
{
	struct strs *paths = map_get(&losses->paths, loss);

	if (!paths)
		map_put(&losses->arena, &losses->paths, loss,
			paths = ARENA_NEW(&losses->arena, struct strs));
	if (paths->len == 0 || paths->at[paths->len - 1] != path)
		strs_add(&losses->arena, paths, path);
}

static void warn_of_losses(const struct format *format, struct losses *losses)
{
	struct arena *arena = &losses->arena;
	struct strs kinds = map_keys(arena, &losses->paths);

	VEC_EACH(loss, &kinds) {
		struct strs *paths = map_get(&losses->paths, *loss);
		size_t count = paths->len;

		paths->len = count < 3 ? count : 3;
		log_warning("%s cannot hold %s: %s%s", format->name, *loss,
			    strs_join(arena, paths, ", "),
			    count > 3 ? arena_printf(arena, " and %zu more", count - 3) : "");
	}
}

int format_trim(const struct format *format, const struct listing *listing, struct err *err)
{
	AUTO(losses_free) struct losses losses = { 0 };
	AUTO(content_end) struct content content = { 0 };

	VEC_EACH(item, listing) {
		struct extents extents = { 0 };

		for (const char *loss; format->trim && (loss = format->trim(item->inode));)
			note_loss(&losses, loss, item->path);
		if (interrupt_check(err) < 0 ||
		    (format->fills_holes && extents_find_if_sparse(&losses.arena, &content,
								   item->inode, &extents, err) < 0))
			return -1;
		if (extents.len > 0)
			note_loss(&losses, "holes, so it has zeros in their place", item->path);
	}
	warn_of_losses(format, &losses);
	return 0;
}

/* Engines read these themselves. A hole that is filled changes nothing that a guest sees. */
int format_write_tree(const struct format *format, struct tree *tree, const char *path,
		      struct err *err)
{
	struct image image = { tree_list(tree), .fills_holes = true };
	struct format quiet = *format;

	quiet.fills_holes = false;
	return format_trim(&quiet, &image.listing, err) < 0 ? -1 : format->write(&image, path, err);
}

bool trim_xattrs(struct inode *inode, bool (*keeps)(const struct xattr *xattr))
{
	size_t before = inode->xattrs.len;

	inode->xattrs.len = 0;
	for (size_t i = 0; i < before; i++) {
		if (keeps && keeps(&inode->xattrs.at[i]))
			inode->xattrs.at[inode->xattrs.len++] = inode->xattrs.at[i];
	}
	return inode->xattrs.len < before;
}

static bool is_no_acl(const struct xattr *xattr)
{
	return !acl_is_named(xattr->name);
}

bool trim_acls(struct inode *inode)
{
	return trim_xattrs(inode, is_no_acl);
}

bool trim_mtime(struct inode *inode, int64_t least, int64_t most)
{
	int64_t before = inode->mtime;

	inode->mtime = before < least ? least : before > most ? most : before;
	return inode->mtime != before;
}
