#include "orchestrator/launch/detached.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/date.h"
#include "base/file.h"
#include "base/interrupt.h"

enum {
	REPORT_FD = STDERR_FILENO + 1,
	GRACE_MILLISECONDS = 300,
	POLL_MILLISECONDS = 20,
};

/* Nobody must wait for it: not a reader of pinlab's output, nor a command that wants the lab. */
static void let_go(int report)
{
	int null = open("/dev/null", O_RDWR);

	setsid();
	for (int stream = 0; stream <= STDERR_FILENO; stream++)
		dup2(null, stream);
	dup2(report, REPORT_FD);
	closefrom(REPORT_FD + 1);
}

static bool await_report(int report)
{
	struct pollfd ready = { .fd = report, .events = POLLIN };
	int64_t last_calm = date_ticks();

	while (poll(&ready, 1, POLL_MILLISECONDS) <= 0) {
		if (!interrupt_signal())
			last_calm = date_ticks();
		else if (date_ticks() - last_calm > GRACE_MILLISECONDS)
			return false;
	}
	return true;
}

int detached_run(int (*job)(void *context, struct err *err), void *context, struct err *err)
{
	AUTO(close_fd) int report = -1;
	struct err outcome = { 0 };
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return err_sys(err, "cannot start a process");
	report = ends[0];
	if ((child = fork()) == 0) {
		let_go(ends[1]);
		if (job(context, &outcome) == 0)
			outcome.kind = ERR_NONE;
		_exit(file_write_all(REPORT_FD, &outcome, sizeof outcome, err) < 0);
	}
	close_fd(&ends[1]);
	if (child < 0)
		return err_sys(err, "cannot start a process");
	if (!await_report(report))
		return err_set(err, ERR_INTERRUPTED, "its clean-up goes on in the background");
	if (read(report, &outcome, sizeof outcome) != sizeof outcome)
		err_fill(&outcome, ERR_HOST, "its clean-up was killed");
	TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	*err = outcome;
	return outcome.kind == ERR_NONE ? 0 : -1;
}
