#include "ledger/lab.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/log.h"
#include "base/privilege.h"
#include "ledger/key.h"
#include "ledger/store.h"

#define OUTSIDE_PREFIX ".pinlab.draft."

static char *random_name(struct arena *arena, const char *dir, const char *prefix)
{
	struct digest token = digest_random();

	return arena_printf(arena, "%s/%s%.12s", dir, prefix, token.hex);
}

/* Locks tmp/ itself, so that no sweep sees a scratch directory before its owner has locked it. */
static int lock_scratches(struct lab *lab, struct err *err)
{
	int fd = file_open(path_join(&lab->arena, lab->dir, "tmp"), O_RDONLY | O_DIRECTORY, err);

	if (fd >= 0 && file_lock(fd, err) < 0)
		close_fd(&fd);
	return fd;
}

/* If anything is in it, the next command has to see that. */
static void drop_if_empty(const void *scratch)
{
	rmdir(scratch);
}

static int open_scratch(struct lab *lab, struct err *err)
{
	const char *path = random_name(&lab->arena, path_join(&lab->arena, lab->dir, "tmp"),
				       LAB_SCRATCH_PREFIX);
	AUTO(close_fd) int layer = lock_scratches(lab, err);

	if (layer < 0 || dir_create(path, err) < 0)
		return -1;
	lab->scratch = path;
	lab->hook = (struct exit_hook){ drop_if_empty, path };
	interrupt_add_hook(&lab->hook);
	chmod(path, 0755); /* an engine may drop root before it looks inside */
	lab->scratch_lock = file_open(path, O_RDONLY | O_DIRECTORY, err);
	return lab->scratch_lock < 0 ? -1 : file_lock(lab->scratch_lock, err);
}

/* A copy of ledger.db alone has no store, and can still be read. */
static int share_store(struct lab *lab, struct err *err)
{
	lab->store_lock =
		open(path_join(&lab->arena, lab->dir, "store"), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return lab->store_lock < 0 ? 0 : file_lock_shared(lab->store_lock, err);
}

int lab_monopolise(const struct lab *lab, struct err *err)
{
	if (flock(lab->store_lock, LOCK_EX | LOCK_NB) == 0)
		return 0;
	log_step(lab->settings, "wait", "another command is using this lab");
	return file_lock(lab->store_lock, err);
}

static int in_the_way(const char *path, struct err *err)
{
	return err_set(err, ERR_INPUT,
		       "%s is in the way; move it, or choose another directory with --lab", path);
}

/* Before there is a ledger, whatever is in the directory is the user's, and a refusal adds nothing.
 */
static int check_room(struct lab *lab, const char *ledger, struct err *err)
{
	static const char *const folders[] = { "cache", "keys", "locks", "store", "tmp" };
	const char *journal = arena_printf(&lab->arena, "%s-journal", ledger);

	/* SQLite would delete it. The second look is for a command that made the lab just now. */
	if (file_name_is_taken(journal) && !file_exists(ledger))
		return in_the_way(journal, err);
	ARRAY_EACH(folder, folders) {
		const char *path = path_join(&lab->arena, lab->dir, *folder);

		if (file_name_is_taken(path) && !file_is_dir(path))
			return in_the_way(path, err);
	}
	if (key_check_room(lab, err) < 0 || key_check_ignored(lab, err) < 0)
		return -1;
	return store_note_foreign(lab, err);
}

static int open_for_writing(struct lab *lab, struct err *err)
{
	static const char *const parts[] = { "store", "locks", "tmp" };
	const char *ledger = path_join(&lab->arena, lab->dir, "ledger.db");

	if (faccessat(AT_FDCWD, lab->dir, W_OK, AT_EACCESS) < 0) {
		err_fill_errno(err, "cannot write to the lab %s", lab->dir);
		return err_hint(err, "run as its owner, or choose another with --lab");
	}
	if ((!file_exists(ledger) && check_room(lab, ledger, err) < 0) ||
	    lab_hide_from_git(lab, err) < 0 || db_open(ledger, true, &lab->db, err) < 0 ||
	    key_hide_from_git(lab, err) < 0)
		return -1;
	ARRAY_EACH(part, parts) {
		if (dir_create(path_join(&lab->arena, lab->dir, *part), err) < 0)
			return -1;
	}
	return open_scratch(lab, err) < 0 ? -1 : share_store(lab, err);
}

static int open_for_reading(struct lab *lab, struct err *err)
{
	if (share_store(lab, err) < 0)
		return -1;
	return db_open(path_join(&lab->arena, lab->dir, "ledger.db"), false, &lab->db, err);
}

static void drop_whole(const void *scratch)
{
	struct err ignored;

	dir_remove(scratch, &ignored);
}

static int open_for_consulting(struct lab *lab, struct err *err)
{
	char *path = path_join(&lab->arena, dir_temporary(), LAB_SCRATCH_PREFIX "XXXXXX");

	if (!mkdtemp(path))
		return err_sys(err, "cannot create a directory in %s", dir_temporary());
	lab->scratch = path;
	lab->hook = (struct exit_hook){ drop_whole, path };
	interrupt_add_hook(&lab->hook);
	return file_exists(path_join(&lab->arena, lab->dir, "ledger.db"))
		       ? open_for_reading(lab, err)
		       : db_open_blank(&lab->db, err);
}

int lab_open(struct lab *lab, const char *dir, enum lab_access access,
	     const struct settings *settings, struct err *err)
{
	lab->settings = settings;
	lab->store_lock = lab->scratch_lock = -1;
	if (access == LAB_NONE)
		return 0;
	if (file_exists(dir) && !file_is_dir(dir))
		return err_set(err, ERR_INPUT, "%s is not a directory; choose a lab with --lab",
			       dir);
	if ((access == LAB_READ || access == LAB_AMEND) &&
	    !file_exists(path_join(&lab->arena, dir, "ledger.db")))
		return err_set(err, ERR_INPUT,
			       "there is no lab in %s; run 'pinlab up', or name one with --lab",
			       dir);
	if (access >= LAB_AMEND && privilege_drop_in(dir, err) < 0)
		return err_hint(err, "name another place for the lab with --lab");
	lab->dir = path_follow(&lab->arena, dir);
	if (access == LAB_CONSULT)
		return open_for_consulting(lab, err);
	return access == LAB_READ ? open_for_reading(lab, err) : open_for_writing(lab, err);
}

/* An engine that ran as root may have left files of root's. */
static void remove_scratch(const char *path)
{
	AUTO(privilege_lower) bool root = privilege_raise();
	struct err err;

	if (dir_remove(path, &err) < 0)
		log_warning("%s; the next 'sudo pinlab up' clears it", err.text);
}

static void clear_all_but_note(struct lab *lab)
{
	struct strs names;
	struct err ignored;

	dir_list(&lab->arena, lab->scratch, &names, &ignored);
	VEC_EACH(name, &names) {
		if (!text_equal(*name, LAB_UNFINISHED))
			remove_scratch(path_join(&lab->arena, lab->scratch, *name));
	}
}

void lab_close(struct lab *lab)
{
	db_close(lab->db);
	if (lab->scratch) {
		if (file_exists(path_join(&lab->arena, lab->scratch, LAB_UNFINISHED)))
			clear_all_but_note(lab);
		else
			remove_scratch(lab->scratch);
		close_fd(&lab->scratch_lock);
	}
	interrupt_remove_hook(&lab->hook);
	if (lab->dir)
		close_fd(&lab->store_lock);
	arena_free(&lab->arena);
	*lab = (struct lab){ 0 };
}

const char *lab_cache(struct arena *arena, const struct lab *lab, const char *name, struct err *err)
{
	const char *path = arena_printf(arena, "%s/cache/%s", lab->dir, name);

	return dir_create(path, err) < 0 ? NULL : path;
}

char *lab_runtime(struct arena *arena, const char *dir, const struct digest *manifest)
{
	return arena_printf(arena, "%s/cache/" LAB_RUNTIMES "/%s", dir, manifest->hex);
}

char *lab_temporary(struct arena *arena, const struct lab *lab)
{
	return random_name(arena, lab->scratch, "");
}

char *lab_temporary_in(struct arena *arena, const struct lab *lab, const char *dir)
{
	const char *real = path_resolve(arena, dir);
	char *path = random_name(arena, real ? real : dir, OUTSIDE_PREFIX);

	if (symlink(path, path_join(arena, lab->scratch, path_base(path))) < 0)
		log_warning("if pinlab is killed, %s will be left: %m", path);
	return path;
}

static void remove_outside(struct arena *arena, const char *scratch)
{
	struct strs names = { 0 };
	struct err ignored;

	dir_list(arena, scratch, &names, &ignored);
	VEC_EACH(name, &names) {
		char target[PATH_MAX] = "";

		if (text_after(*name, OUTSIDE_PREFIX) &&
		    readlink(path_join(arena, scratch, *name), target, sizeof target - 1) > 0 &&
		    text_equal(path_base(target), *name))
			remove_scratch(target);
	}
}

int lab_sweep(struct lab *lab, lab_leftover *settle, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(close_fd) int layer = lock_scratches(lab, err);
	const char *tmp = path_join(&arena, lab->dir, "tmp");
	struct strs names;

	if (layer < 0 || dir_list(&arena, tmp, &names, err) < 0)
		return -1;
	VEC_EACH(name, &names) {
		const char *path = path_join(&arena, tmp, *name);
		AUTO(close_fd) int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

		if (!text_after(*name, LAB_SCRATCH_PREFIX) || fd < 0 ||
		    flock(fd, LOCK_EX | LOCK_NB) < 0)
			continue;
		if (settle(lab, path, err) < 0)
			return -1;
		remove_outside(&arena, path);
		remove_scratch(path);
	}
	return 0;
}
