#include "base/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/privilege.h"

#define ACL_ATTRIBUTE "system.posix_acl_access"

/* Whether it now has the old group. Only root can give a file away, but a member can regroup it. */
static bool copy_owner(int fd, const struct stat *old)
{
	if (fchown(fd, old->st_uid, old->st_gid) < 0) {
		AUTO(privilege_lower) bool root = privilege_raise();

		return fchown(fd, root ? old->st_uid : (uid_t)-1, old->st_gid) == 0;
	}
	return true;
}

/* With an ACL, the group's bits are its mask: alone they would let the file's group in. */
static bool copy_acl(int fd, const char *path)
{
	char acl[XATTR_SIZE_MAX];
	ssize_t size = getxattr(path, ACL_ATTRIBUTE, acl, sizeof acl);

	if (size >= 0)
		return fsetxattr(fd, ACL_ATTRIBUTE, acl, (size_t)size, 0) == 0;
	fremovexattr(fd, ACL_ATTRIBUTE); /* one that its directory handed down */
	return true;
}

static void copy_access(int fd, const char *path, const struct stat *old)
{
	bool keeps_group = copy_owner(fd, old);
	AUTO(privilege_lower) bool root = old->st_uid != geteuid() && privilege_raise();

	fchmod(fd, old->st_mode & (keeps_group && copy_acl(fd, path) ? 0777 : 0707));
}

void draft_inherit(int fd, const char *path)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct stat old;

	if (stat(path, &old) == 0)
		copy_access(fd, path, &old);
	else
		privilege_hand_over(fd, path_dir(&arena, path));
}

static bool is_named(int fd, const char *path)
{
	struct stat held, named;

	return fstat(fd, &held) == 0 && lstat(path, &named) == 0 && file_is_same(&held, &named);
}

/* A draft always has the same name, so the next writer removes one that was left. */
static int create_locked(const char *path, mode_t mode, struct err *err)
{
	for (;;) {
		int created = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
		bool exists = created < 0 && errno == EEXIST;
		AUTO(close_fd)
		int fd = exists ? open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
				: created;

		if (fd < 0 && exists && errno == ENOENT)
			continue;
		if (fd < 0)
			return err_sys(err, "cannot create %s", path);
		if (file_lock(fd, err) < 0)
			return -1;
		/* Otherwise the writer before us has just given it its final name. */
		if (!is_named(fd, path))
			continue;
		if (!exists) {
			fd = -1;
			return created;
		}
		if (unlink(path) < 0)
			return err_set(err, ERR_HOST, "%s is in the way; remove it", path);
	}
}

static void remove_temporary(const void *context)
{
	const struct draft *draft = context;

	if (draft->temporary)
		unlink(draft->temporary);
}

static int open_beside(struct draft *draft, const char *path, struct err *err)
{
	struct arena *arena = &draft->arena;
	const char *temporary =
		path_join(arena, path_dir(arena, path),
			  arena_printf(arena, "%.240s.pinlab.tmp", path_base(path)));
	struct stat old;
	bool replaces = lstat(path, &old) == 0 && S_ISREG(old.st_mode);

	draft->path = arena_strdup(arena, path);
	if ((draft->fd = create_locked(temporary, replaces ? 0600 : 0644, err)) < 0)
		return err_wrap(err, "cannot write %s", path);
	draft->temporary = temporary;
	draft->hook = (struct exit_hook){ remove_temporary, draft };
	interrupt_add_hook(&draft->hook);
	if (replaces)
		copy_access(draft->fd, path, &old);
	return 0;
}

bool draft_is_stdout(const char *path)
{
	struct stat named, out;

	return stat(path, &named) == 0 && fstat(STDOUT_FILENO, &out) == 0 &&
	       file_is_same(&named, &out);
}

/* /dev/fd/3 means what the shell opened, even if that is a file, to which it may be appending. */
static bool is_descriptor(const char *path)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_MAGICLINKS };
	AUTO(close_fd) int fd = (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);

	return fd < 0 && errno == ELOOP;
}

static bool is_stream(const char *path, const struct stat *st)
{
	return S_ISFIFO(st->st_mode) || S_ISCHR(st->st_mode) || draft_is_stdout(path) ||
	       (S_ISREG(st->st_mode) && is_descriptor(path));
}

static int open_unnamed(struct draft *draft, const char *path, struct err *err)
{
	char *name = path_join(&draft->arena, dir_temporary(), "pinlab.XXXXXX");

	draft->path = arena_strdup(&draft->arena, path);
	if ((draft->fd = mkostemp(name, O_CLOEXEC)) < 0)
		return err_sys(err, "cannot create a file in %s", dir_temporary());
	unlink(name);
	return 0;
}

int draft_open(struct draft *draft, const char *path, struct err *err)
{
	struct stat st;
	bool exists = stat(path, &st) == 0;

	if (!exists && errno != ENOENT)
		return err_sys(err, "cannot write %s", path);
	if (exists && is_stream(path, &st))
		return open_unnamed(draft, path, err);
	if (exists && !S_ISREG(st.st_mode))
		return err_set(err, ERR_INPUT,
			       "%s exists and is not a regular file; choose another output", path);
	if (open_beside(draft, path_follow(&draft->arena, path), err) < 0)
		return -1;
	if (!exists)
		draft_inherit(draft->fd, draft->path);
	return 0;
}

static int copy_to_stream(const struct draft *draft, struct err *err)
{
	AUTO(close_fd)
	int to = draft_is_stdout(draft->path)
			 ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
			 : open(draft->path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);

	if (to < 0 || lseek(draft->fd, 0, SEEK_SET) < 0)
		return err_sys(err, "cannot write %s", draft->path);
	return file_copy(draft->fd, to, err) < 0 ? err_wrap(err, "%s", draft->path) : 0;
}

/* Once it is renamed, its old name may be another writer's. */
static int rename_into_place(struct draft *draft, struct err *err)
{
	AUTO(interrupt_release) bool held = interrupt_hold();

	if (rename(draft->temporary, draft->path) < 0)
		return err_sys(err, "cannot save %s", draft->path);
	draft->temporary = NULL;
	return 0;
}

int draft_publish(struct draft *draft, struct err *err)
{
	if (!draft->temporary)
		return copy_to_stream(draft, err);
	if (file_flush(draft->fd, err) < 0)
		return err_wrap(err, "%s", draft->path);
	if (rename_into_place(draft, err) < 0)
		return -1;
	return dir_flush(path_dir(&draft->arena, draft->path), err);
}

void draft_discard(struct draft *draft)
{
	AUTO(interrupt_release) bool held = interrupt_hold();

	remove_temporary(draft);
	interrupt_remove_hook(&draft->hook);
	if (draft->path)
		close_fd(&draft->fd);
	arena_free(&draft->arena);
}

static int finish(struct draft *draft, const void *bytes, size_t size, struct err *err)
{
	if (file_write_all(draft->fd, bytes, size, err) < 0)
		return err_wrap(err, "%s", draft->path);
	return draft_publish(draft, err);
}

int draft_save(const char *path, const void *bytes, size_t size, struct err *err)
{
	AUTO(draft_discard) struct draft draft = { 0 };

	return draft_open(&draft, path, err) < 0 ? -1 : finish(&draft, bytes, size, err);
}

int file_replace(const char *path, const void *bytes, size_t size, struct err *err)
{
	AUTO(draft_discard) struct draft draft = { 0 };

	return open_beside(&draft, path, err) < 0 ? -1 : finish(&draft, bytes, size, err);
}
