#include "ledger/pending.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/draft.h"
#include "base/parallel.h"
#include "base/privilege.h"

static void remove_draft(const struct pending *pending)
{
	AUTO(privilege_lower) bool root = pending->is_directory && privilege_raise();
	struct err ignored;

	dir_remove(pending->draft, &ignored);
}

/* A large tree takes long to remove, so the next command is left to do it if that can be. */
static void abandon(const void *context)
{
	const struct pending *pending = context;

	if (rename(pending->draft, pending->refuge) < 0)
		remove_draft(pending);
}

static int begin_draft(struct pending *pending, const struct lab *lab, struct err *err)
{
	AUTO(interrupt_release) bool held = interrupt_hold();
	struct arena *arena = &pending->arena;

	pending->draft = lab_temporary_in(arena, lab, path_dir(arena, pending->path));
	pending->refuge = lab_temporary(arena, lab);
	pending->temporary =
		pending->is_directory ? pending->draft : path_join(arena, pending->draft, "image");
	pending->hook = (struct exit_hook){ abandon, pending };
	interrupt_add_hook(&pending->hook);
	if (!pending->is_directory && mkdir(pending->draft, 0700) < 0)
		return err_sys(err, "cannot write %s", pending->path);
	return 0;
}

int pending_open(struct pending *pending, const struct lab *lab, const char *path,
		 bool is_directory, bool replaces, struct err *err)
{
	struct arena *arena = &pending->arena;
	const char *clean = path_follow(arena, path);
	struct strs names = { 0 };

	if (file_exists(path) && (is_directory ? !file_is_dir(clean) : !file_is_regular(clean)))
		return err_set(err, ERR_INPUT, "%s exists and is not a %s; choose another output",
			       path, is_directory ? "directory" : "regular file");
	if (file_is_dir(clean) && !replaces &&
	    (dir_list(arena, clean, &names, err) < 0 || names.len > 0))
		return err_set(
			err, ERR_INPUT,
			"%s is not empty; choose another output, or replace all of it with --force",
			path);
	if ((!file_exists(path) && errno != ENOENT) ||
	    faccessat(AT_FDCWD, path_dir(arena, clean), W_OK | X_OK, AT_EACCESS) < 0) {
		err_fill_errno(err, "cannot write %s", path);
		return err_blame_input(err);
	}
	pending->path = clean;
	pending->is_directory = is_directory;
	pending->replaces = replaces;
	return begin_draft(pending, lab, err);
}

struct flushing {
	int fd;
	bool whole_file_system;
	struct digest *digest;
};

/* One waits for the disk while the other computes. */
static int hash_or_sync(void *context, size_t index, struct err *err)
{
	const struct flushing *flushing = context;

	if (index == 0)
		return digest_fd(flushing->fd, flushing->digest, err);
	if (!flushing->whole_file_system)
		return file_flush(flushing->fd, err);
	return syncfs(flushing->fd) < 0 ? err_sys(err, "cannot write it to the disk") : 0;
}

int pending_flush(struct pending *pending, const char *inner, struct digest *digest,
		  struct err *err)
{
	const char *path =
		inner ? path_join(&pending->arena, pending->temporary, inner) : pending->temporary;
	AUTO(close_fd) int fd = file_open(path, O_RDONLY, err);

	if (fd < 0)
		return -1;
	pending->size = inner ? 0 : (uint64_t)lseek(fd, 0, SEEK_END);
	return parallel_for(2, 2, hash_or_sync, &(struct flushing){ fd, inner != NULL, digest },
			    err);
}

/* The mode of a directory is part of its image, so it is only narrowed. */
static void inherit_access(const struct pending *pending)
{
	AUTO(close_fd) int fd = open(pending->temporary, O_RDONLY | O_CLOEXEC);
	struct stat old, new;

	if (!pending->is_directory)
		draft_inherit(fd, pending->path);
	else if (stat(pending->path, &old) == 0 && fstat(fd, &new) == 0)
		fchmod(fd, new.st_mode &(old.st_mode | S_IRWXU) & 07777);
}

/* A directory that was there changes places with the new one, and is then discarded. */
int pending_publish(struct pending *pending, struct err *err)
{
	AUTO(privilege_lower) bool root = pending->is_directory && privilege_raise();
	AUTO(interrupt_release) bool held = interrupt_hold();

	inherit_access(pending);
	if (rename(pending->temporary, pending->path) == 0 ||
	    (errno == ENOTEMPTY && pending->replaces &&
	     renameat2(AT_FDCWD, pending->temporary, AT_FDCWD, pending->path, RENAME_EXCHANGE) ==
		     0))
		return 0;
	return err_sys(err, "cannot write %s", pending->path);
}

void pending_discard(struct pending *pending)
{
	if (pending->draft)
		remove_draft(pending);
	interrupt_remove_hook(&pending->hook);
	arena_free(&pending->arena);
}
