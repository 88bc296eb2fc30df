#include "base/reaper.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/privilege.h"
#include "base/procfs.h"

static void kill_children(void)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct pids all = procfs_all(&arena);

	VEC_EACH(pid, &all) {
		if (procfs_parent(*pid) == getpid())
			kill(*pid, SIGKILL);
	}
}

/*
 * Orphans become our children, so killing children until none is left reaches every descendant.
 * An unreaped child keeps its id, so the signal cannot hit another process.
 */
static void end_descendants(void)
{
	pid_t reaped;

	while ((reaped = waitpid(-1, NULL, WNOHANG | __WALL)) >= 0) {
		if (reaped == 0) {
			kill_children();
			poll(NULL, 0, 2);
		}
	}
}

static void wake(int number)
{
	(void)number;
}

/* Becomes readable after `seconds`. Whoever reads pinlab's output need not wait so long. */
static int start_grace(unsigned seconds)
{
	int timer = timerfd_create(CLOCK_MONOTONIC, 0);

	timerfd_settime(timer, 0, &(struct itimerspec){ .it_value.tv_sec = seconds }, NULL);
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	return timer;
}

/*
 * Reaps until the child exits, killing it if the control socket closes first; or with no child,
 * until the socket closes. Signals must be blocked.
 */
static int await_child(pid_t child, int control_fd, unsigned grace)
{
	struct sigaction action = { .sa_handler = wake };
	struct pollfd dropped = { .fd = control_fd, .events = POLLIN };
	sigset_t only_sigchld;
	int status = 0, timer;

	sigaction(SIGCHLD, &action, NULL);
	sigfillset(&only_sigchld);
	sigdelset(&only_sigchld, SIGCHLD);
	do {
		for (pid_t reaped; (reaped = waitpid(-1, &status, WNOHANG)) > 0;) {
			if (reaped == child)
				return status;
		}
	} while (ppoll(&dropped, 1, NULL, &only_sigchld) <= 0);
	/* reaper_finish closes only half of the socket; POLLHUP is pinlab's death. */
	if (grace > 0 && (dropped.revents & POLLHUP) && (timer = start_grace(grace)) >= 0)
		return await_child(child, timer, 0);
	if (child > 0) {
		kill(child, SIGKILL);
		waitpid(child, &status, 0);
	}
	return status;
}

static void reset_signals(void)
{
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void keep(int control_fd, const struct reaper *reaper, reaper_child *run,
			   void *context)
{
	int status = W_EXITCODE(127, 0);
	sigset_t all;
	pid_t child;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "pinlab-reaper");
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	child = fork();
	if (child == 0) {
		close(control_fd);
		setpgid(0, 0);
		reset_signals();
		_exit(run(context));
	}
	privilege_raise();
	if (child > 0)
		status = await_child(child, control_fd, reaper->grace);
	if (!reaper->keeps_descendants)
		end_descendants();
	send(control_fd, &status, sizeof status, MSG_NOSIGNAL);
	if (reaper->keeps_descendants) {
		await_child(0, control_fd, 0);
		end_descendants();
	}
	_exit(0);
}

int reaper_start(struct reaper *reaper, reaper_child *child, void *context, struct err *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return err_sys(err, "cannot start a process");
	reaper->pid = fork();
	if (reaper->pid == 0) {
		close(ends[0]);
		keep(ends[1], reaper, child, context);
	}
	close_fd(&ends[1]);
	reaper->control_fd = ends[0];
	if (reaper->pid < 0) {
		close_fd(&reaper->control_fd);
		return err_sys(err, "cannot start a process");
	}
	return 0;
}

int reaper_finish(struct reaper *reaper)
{
	int status = W_EXITCODE(0, SIGKILL);

	shutdown(reaper->control_fd, SHUT_WR);
	TEMP_FAILURE_RETRY(recv(reaper->control_fd, &status, sizeof status, MSG_WAITALL));
	TEMP_FAILURE_RETRY(waitpid(reaper->pid, NULL, 0));
	close_fd(&reaper->control_fd);
	return status;
}

bool reaper_peek(const struct reaper *reaper, int *status)
{
	return recv(reaper->control_fd, status, sizeof *status, MSG_PEEK | MSG_DONTWAIT) ==
	       sizeof *status;
}
