#include "orchestrator/launch/janitor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/privilege.h"

struct strs janitor_places(struct arena *arena)
{
	const char *session = getenv("XDG_RUNTIME_DIR");
	struct strs places = { 0 };

	for (const char *const *place =
		     WORDS("/var/tmp", "/tmp", session ? session : "", "/dev/shm");
	     *place; place++) {
		if (faccessat(AT_FDCWD, *place, W_OK, AT_EACCESS) == 0)
			strs_add_unique(arena, &places, path_resolve(arena, *place));
	}
	return places;
}

void janitor_sweep(const char *dir)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs places = janitor_places(&arena);
	struct err ignored;

	VEC_EACH(place, &places)
		dir_remove(path_join(&arena, *place, path_base(dir)), &ignored);
}

/* Nobody must wait for it: not a reader of pinlab's output, nor a command that wants the lab. */
static _Noreturn void serve(int leash, const char *name, const char *dir)
{
	sigset_t all;
	char byte = 0;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, name);
	dup2(leash, STDIN_FILENO);
	closefrom(STDOUT_FILENO);
	if (privilege_set_final(false) == 0 && send(STDIN_FILENO, &byte, 1, 0) == 1)
		recv(STDIN_FILENO, &byte, 1, 0);
	janitor_sweep(dir);
	_exit(0);
}

int janitor_start(struct janitor *janitor, const char *dir, struct err *err)
{
	int ends[2];
	char ready;

	if (janitor->pid > 0)
		return 0;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return err_sys(err, "cannot start a process");
	snprintf(janitor->name, sizeof janitor->name, "janitor.%.7s", digest_random().hex);
	if ((janitor->pid = fork()) == 0)
		serve(ends[1], janitor->name, dir);
	close_fd(&ends[1]);
	janitor->leash = ends[0];
	if (janitor->pid > 0 && TEMP_FAILURE_RETRY(recv(janitor->leash, &ready, 1, 0)) == 1)
		return 0;
	close_fd(&janitor->leash);
	return err_sys(err, "cannot start a process");
}

const char *janitor_make_dir(struct arena *arena, struct janitor *janitor, const char *dir,
			     const char *place, struct err *err)
{
	const char *path = path_join(arena, place, path_base(dir));
	struct stat st;

	if (janitor_start(janitor, dir, err) < 0)
		return NULL;
	if (lstat(path, &st) == 0 && S_ISDIR(st.st_mode) && st.st_uid == geteuid())
		return path;
	if (mkdir(path, 0700) == 0 && chmod(path, 0755) == 0)
		return path;
	err_fill_errno(err, "cannot make a directory in %s", place);
	return NULL;
}

void janitor_finish(struct janitor *janitor)
{
	if (janitor->pid <= 0)
		return;
	shutdown(janitor->leash, SHUT_WR);
	TEMP_FAILURE_RETRY(waitpid(janitor->pid, NULL, 0));
	close_fd(&janitor->leash);
	janitor->pid = 0;
}
