/* A directory of the host's. Links in it are read as links, and never followed. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/map.h"
#include "images/inputs/decode.h"

struct scan {
	struct arena arena;
	const char *root, *except;
	struct layer_cache *cache;
	struct map first_names; /* of files with several, by device and inode */
	char names[XATTR_LIST_MAX], block[XATTR_SIZE_MAX];
};

static int read_xattrs(struct scan *scan, struct arena *arena, const char *path,
		       struct inode *inode, struct err *err)
{
	ssize_t len = llistxattr(path, scan->names, sizeof scan->names);

	for (const char *name = scan->names; name < scan->names + len; name += strlen(name) + 1) {
		ssize_t size = lgetxattr(path, name, scan->block, sizeof scan->block);

		if (size < 0)
			return err_sys(err, "cannot read %s of %s", name, path);
		/* That label is the host's policy, not the file's own. */
		if (strcmp(name, "security.selinux") != 0)
			inode_set_xattr(
				arena, inode,
				&(struct xattr){ name, arena_copy(arena, scan->block, (size_t)size),
						 (size_t)size });
	}
	return len < 0 && errno != ENOTSUP ? err_sys(err, "cannot read the attributes of %s", path)
					   : 0;
}

static int copy_bytes(struct scan *scan, const char *path, uint64_t size, struct err *err)
{
	AUTO(close_fd) int fd = file_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, err);

	if (fd < 0)
		return err_blame_input(err);
	while (size > 0) {
		ssize_t got = read(fd, scan->block,
				   size < sizeof scan->block ? size : sizeof scan->block);

		if (got <= 0)
			return err_set(err, ERR_HOST, "cannot read all of %s", path);
		if (layer_cache_write(scan->cache, scan->block, (size_t)got, err) < 0 ||
		    interrupt_check(err) < 0)
			return -1;
		size -= (uint64_t)got;
	}
	return 0;
}

static const char *earlier_name(struct scan *scan, const struct stat *st, const char *name)
{
	const char *key, *first;

	if (S_ISDIR(st->st_mode) || st->st_nlink < 2)
		return NULL;
	key = arena_printf(&scan->arena, "%ju:%ju", (uintmax_t)st->st_dev, (uintmax_t)st->st_ino);
	if (!(first = map_get(&scan->first_names, key)))
		map_put(&scan->arena, &scan->first_names, key, arena_strdup(&scan->arena, name));
	return first;
}

static int visit(struct scan *scan, const char *name, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *path = path_join(&arena, scan->root, name);
	struct member member = { name };
	struct strs names = { 0 };
	struct stat st;

	if (lstat(path, &st) < 0)
		return err_sys(err, "cannot read %s", path);
	if (S_ISSOCK(st.st_mode) || text_equal(path, scan->except)) {
		layer_cache_lose(scan->cache, S_ISSOCK(st.st_mode) ? "sockets" : "the lab itself",
				 name);
		return 0;
	}
	member.link = earlier_name(scan, &st, name);
	member.inode = (struct inode){ st.st_mode,
				       st.st_uid,
				       st.st_gid,
				       major(st.st_rdev),
				       minor(st.st_rdev),
				       st.st_mtime,
				       .size = (uint64_t)st.st_size };
	if (S_ISLNK(st.st_mode)) {
		ssize_t len = readlink(path, scan->block, PATH_MAX);

		member.inode.target = arena_copy(&arena, scan->block, len < 0 ? 0 : (size_t)len);
	}
	if (read_xattrs(scan, &arena, path, &member.inode, err) < 0 ||
	    layer_cache_add(scan->cache, &member, err) < 0 ||
	    (S_ISREG(st.st_mode) && !member.link && !scan->cache->is_dry_run &&
	     copy_bytes(scan, path, member.inode.size, err) < 0))
		return -1;
	if (S_ISDIR(st.st_mode) && dir_list(&arena, path, &names, err) < 0)
		return err_blame_input(err);
	VEC_EACH(inner, &names) {
		if (visit(scan, path_join(&arena, name, *inner), err) < 0)
			return -1;
	}
	return interrupt_check(err);
}

int decode_directory(const char *path, const char *except, struct layer_cache *cache,
		     struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct scan *scan = ARENA_NEW(&arena, struct scan);
	int result;

	scan->root = path_resolve(&arena, path);
	scan->except = except;
	scan->cache = cache;
	result = scan->root ? visit(scan, ".", err) : err_sys(err, "cannot open %s", path);
	arena_free(&scan->arena);
	return result;
}
