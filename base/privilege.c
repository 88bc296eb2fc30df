#include "base/privilege.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"

struct user {
	uid_t uid;
	gid_t gid;
};

static bool invoking_user(struct user *user)
{
	const char *uid_text = getenv("SUDO_UID"), *gid_text = getenv("SUDO_GID");
	uint64_t uid, gid;

	if (getuid() != 0 || !uid_text || !gid_text || !text_to_count(uid_text, &uid) ||
	    !text_to_count(gid_text, &gid))
		return false;
	*user = (struct user){ (uid_t)uid, (gid_t)gid };
	return user->uid != 0;
}

static void act_as(const struct user *user)
{
	const struct passwd *account = getpwuid(user->uid);

	/* A user namespace may forbid changing groups; the ids below are what owns files. */
	if (!account || initgroups(account->pw_name, user->gid) < 0)
		setgroups(1, &user->gid);
	if (setegid(user->gid) < 0 || seteuid(user->uid) < 0)
		abort();
}

bool privilege_available(void)
{
	return getuid() == 0;
}

/* Creates what is missing of `dir`, as root, and gives exactly that to `user`. */
static int create_for(const char *dir, const struct user *user, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs missing = { 0 }, names;
	struct stat st;

	/* An empty directory was made to be the lab, perhaps with sudo. */
	if (dir_list(&arena, dir, &names, err) == 0 && names.len == 0 && stat(dir, &st) == 0 &&
	    st.st_uid == 0 && !(st.st_mode & S_IWOTH))
		strs_add(&arena, &missing, dir);
	for (const char *part = dir; !file_exists(part); part = path_dir(&arena, part))
		strs_add(&arena, &missing, part);
	if (dir_create(dir, err) < 0)
		return -1;
	VEC_EACH(part, &missing) {
		if (lchown(*part, user->uid, user->gid) < 0)
			return err_sys(err, "cannot give %s to the invoking user", *part);
	}
	return 0;
}

int privilege_drop_in(const char *dir, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *absolute;
	struct user user;

	if (geteuid() != 0 || !invoking_user(&user))
		return dir_create(dir, err);
	if (create_for(dir, &user, err) < 0)
		return -1;
	absolute = path_resolve(&arena, dir);
	act_as(&user);
	if (!absolute || faccessat(AT_FDCWD, absolute, W_OK | X_OK, AT_EACCESS) < 0) {
		privilege_raise();
		log_warning("the invoking user cannot write to %s, so what is made there is root's",
			    dir);
	}
	return 0;
}

bool privilege_is_kept(void)
{
	struct user user;

	return geteuid() == 0 && invoking_user(&user);
}

bool privilege_hand_over(int fd, const char *dir)
{
	struct user user;
	struct stat st;

	/* A directory such as /tmp is as much theirs as anyone's. */
	return invoking_user(&user) && stat(dir, &st) == 0 &&
	       (st.st_uid == user.uid || (st.st_mode & S_IWOTH)) &&
	       fchown(fd, user.uid, user.gid) == 0;
}

bool privilege_raise(void)
{
	if (getuid() != 0 || geteuid() == 0)
		return false;
	if (seteuid(0) < 0 || setegid(0) < 0)
		abort();
	setgroups(0, NULL);
	return true;
}

void privilege_lower(const bool *raised)
{
	struct user user;

	if (*raised && invoking_user(&user))
		act_as(&user);
}

int privilege_set_final(bool as_root)
{
	uid_t uid;
	gid_t gid;

	if (as_root)
		privilege_raise();
	uid = geteuid();
	gid = getegid();
	return setresgid(gid, gid, gid) < 0 ? -1 : setresuid(uid, uid, uid);
}
