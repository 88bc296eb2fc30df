#include "base/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "base/date.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/privilege.h"
#include "base/reaper.h"

enum {
	PASSED_FD = STDERR_FILENO + 1,
	QUOTED_LINES = 3,
	QUOTED_BYTES = 600
};

/* The child's three standard streams, never a file: some engines misuse one. */
struct child {
	const struct proc *proc;
	int theirs[3], ours[3];
};

static void close_streams(struct child *child)
{
	for (int i = 0; i < 3; i++) {
		close_fd(&child->theirs[i]);
		close_fd(&child->ours[i]);
	}
}

static int open_pipe(struct child *child, int stream)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return -1;
	child->theirs[stream] = ends[stream != STDIN_FILENO];
	child->ours[stream] = ends[stream == STDIN_FILENO];
	return fcntl(child->ours[stream], F_SETFL, O_NONBLOCK);
}

/* Makes a terminal one of its streams. */
static int use_terminal(struct child *child, const struct terminal *terminal, int stream)
{
	child->ours[stream] = fcntl(terminal->master, F_DUPFD_CLOEXEC, 0);
	child->theirs[stream] = fcntl(terminal->slave, F_DUPFD_CLOEXEC, 0);
	return child->ours[stream] < 0 || child->theirs[stream] < 0 ? -1 : 0;
}

static int open_raw_terminal(struct child *child, struct err *err)
{
	AUTO(terminal_close) struct terminal terminal = { 0 };
	struct termios mode;

	if (terminal_open(&terminal, err) < 0 || tcgetattr(terminal.slave, &mode) < 0 ||
	    use_terminal(child, &terminal, STDIN_FILENO) < 0 ||
	    use_terminal(child, &terminal, STDOUT_FILENO) < 0)
		return -1;
	cfmakeraw(&mode);
	return tcsetattr(terminal.slave, TCSANOW, &mode);
}

static bool reads_terminal(const struct proc *proc)
{
	return proc->is_as_typed && proc->terminal;
}

static int open_input_and_output(struct child *child, struct err *err)
{
	const struct proc *proc = child->proc;

	if (proc->on_terminal)
		return open_raw_terminal(child, err);
	if ((reads_terminal(proc) ? use_terminal(child, proc->terminal, STDIN_FILENO)
				  : open_pipe(child, STDIN_FILENO)) < 0)
		return -1;
	return open_pipe(child, STDOUT_FILENO);
}

static int open_streams(struct child *child, struct err *err)
{
	/* An engine that changes user reopens or re-owns these, so they belong to whom it runs as.
	 */
	AUTO(privilege_lower) bool root = child->proc->as_root && privilege_raise();
	const char *input = child->proc->input ? child->proc->input : "";

	if (open_input_and_output(child, err) < 0 || open_pipe(child, STDERR_FILENO) < 0)
		return err_sys(err, "cannot make a program's streams");
	if (file_write_all(child->ours[STDIN_FILENO], input, strlen(input), err) < 0)
		return -1;
	if (!child->proc->keeps_stdin)
		close_fd(&child->ours[STDIN_FILENO]);
	return 0;
}

static int exec_program(const struct proc *proc, struct err *err)
{
	if (proc->terminal && terminal_control(proc->terminal, err) < 0)
		return -1;
	if (privilege_set_final(proc->as_root) < 0)
		return err_sys(err, "cannot change user");
	if (proc->dir && chdir(proc->dir) < 0)
		return err_sys(err, "cannot enter %s", proc->dir);
	if (proc->prepare && proc->prepare(proc->context, err) < 0)
		return -1;
	if (!proc->is_as_typed) {
		umask(022); /* what a child makes as root, the invoking user must be able to read */
		if (proc->passed_fd > 0 && dup2(proc->passed_fd, PASSED_FD) >= 0)
			fcntl(PASSED_FD, F_SETFD, 0);
		closefrom(PASSED_FD + (proc->passed_fd > 0));
	}
	execve(proc->argv[0], (char *const *)proc->argv, (char *const *)proc->env);
	return err_sys(err, "cannot run %s", proc->argv[0]);
}

static int child_main(void *context)
{
	const struct child *child = context;
	struct err err, ignored;

	for (int i = 0; i < 3; i++)
		dup2(child->theirs[i], i);
	exec_program(child->proc, &err);
	file_write_all(STDERR_FILENO, err.text, strlen(err.text), &ignored);
	return 127;
}

/* Reads one block from each ready stream. Returns whether there was anything to read. */
static bool drain(struct pollfd streams[3], struct output *output)
{
	struct buf *sinks[] = { &output->out, &output->log, &output->log };
	char block[FILE_BLOCK];
	bool any = false;

	for (size_t i = 0; i < ARRAY_LEN(sinks); i++) {
		ssize_t got = streams[i].revents ? read(streams[i].fd, block, sizeof block) : -1;

		if (got > 0)
			buf_add(sinks[i], block, (size_t)got);
		else if (got == 0 || (streams[i].revents && errno == EIO)) /* a terminal ends so */
			streams[i].fd = -1;
		any |= got > 0;
	}
	return any;
}

static int check_time(const struct limit *limit, int64_t since, const char *fault, struct err *err)
{
	if (!limit || date_ticks() - since <= (int64_t)limit->most * 1000)
		return 0;
	limit_exceeded(limit, err);
	return err_wrap(err, "%s", fault);
}

/* If the program has gone, its status says why. */
static void reply(struct child *child, enum proc_reply what)
{
	int *input = &child->ours[STDIN_FILENO];
	const char *byte = what == REPLY_LINE ? "\n" : (const char[]){ CEOF };
	struct err ignored;

	if (what == REPLY_END && !reads_terminal(child->proc))
		close_fd(input);
	if (what != REPLY_NOTHING && *input >= 0)
		file_write_all(*input, byte, 1, &ignored);
}

static int collect(struct child *child, const struct reaper *reaper, struct output *output,
		   struct err *err)
{
	const struct proc *proc = child->proc;
	int64_t began = date_ticks(), last_output = began;
	struct pollfd watched[] = {
		{ .fd = child->ours[STDOUT_FILENO], .events = POLLIN },
		{ .fd = child->ours[STDERR_FILENO], .events = POLLIN },
		{ .fd = proc->terminal ? proc->terminal->master : -1, .events = POLLIN },
		{ .fd = reaper->control_fd, .events = POLLIN },
	};

	while (!proc->ready || !file_exists(proc->ready)) {
		/* poll looks at the control socket last, so output may have come since it saw the
		 * pipes. */
		bool was_gone = watched[3].revents != 0;
		int ready = poll(watched, ARRAY_LEN(watched), proc->watch ? 5 : 100);

		if (ready > 0 && drain(watched, output))
			last_output = date_ticks();
		else if (ready > 0 && was_gone)
			return 0;
		if (proc->watch)
			reply(child, proc->watch(proc->watch_context, &output->out));
		if (!proc->is_cleanup && interrupt_check(err) < 0)
			return -1;
		if (limit_check(proc->output, output->out.len + output->log.len, err) < 0)
			return err_wrap(err, "printed too much");
		if (check_time(proc->time, began, "did not finish", err) < 0 ||
		    check_time(proc->silence, last_output, "fell silent", err) < 0)
			return -1;
	}
	return 0;
}

/* Says how the program ended, and with which last words. */
static int explain_status(const struct output *output, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const struct buf *log = &output->log;
	size_t skipped = log->len > QUOTED_BYTES ? log->len - QUOTED_BYTES : 0;
	struct strs lines = text_split(&arena, buf_text(log) + skipped, "\n");
	const char *ending =
		WIFSIGNALED(output->status)
			? arena_printf(&arena, "died of signal %d (%s)", WTERMSIG(output->status),
				       strsignal(WTERMSIG(output->status)))
			: arena_printf(&arena, "exited with status %d",
				       WEXITSTATUS(output->status));

	if (lines.len > QUOTED_LINES) {
		lines.at += lines.len - QUOTED_LINES;
		lines.len = QUOTED_LINES;
	}
	return err_set(err, ERR_HOST, "%s%s%s", ending, lines.len ? ": " : "",
		       text_printable(&arena, strs_join(&arena, &lines, " ")));
}

int proc_run(const struct proc *proc, struct output *output, struct err *err)
{
	AUTO(close_streams) struct child child = { proc, { -1, -1, -1 }, { -1, -1, -1 } };
	struct reaper reaper = { .keeps_descendants = proc->background != NULL };
	int result;

	/* It may be all that removes a sandbox that lives elsewhere. */
	if (proc->is_cleanup && proc->time)
		reaper.grace = (unsigned)proc->time->most;
	output_free(output);
	if ((!proc->is_cleanup && interrupt_check(err) < 0) || open_streams(&child, err) < 0 ||
	    reaper_start(&reaper, child_main, &child, err) < 0)
		return -1;
	for (int i = 0; i < 3; i++)
		close_fd(&child.theirs[i]);
	result = collect(&child, &reaper, output, err);
	if (result == 0 && proc->background &&
	    (!reaper_peek(&reaper, &output->status) || output->status == 0)) {
		*proc->background = (struct background){ reaper, { child.ours[1], child.ours[2] } };
		child.ours[1] = child.ours[2] = -1;
		return 0;
	}
	output->status = reaper_finish(&reaper);
	output->has_exited = result == 0;
	if (result < 0 && err->kind == ERR_INPUT)
		err->kind = ERR_HOST; /* it is the program that broke a limit, not the user */
	return result == 0 && output->status != 0 ? explain_status(output, err) : result;
}

int proc_attach(const struct proc *proc, int stream, int log, struct err *err)
{
	pid_t pid = fork();

	if (pid == 0)
		_exit(child_main(&(struct child){ proc, { stream, stream, log } }));
	return pid < 0 ? err_sys(err, "cannot start a process") : 0;
}

void output_free(struct output *output)
{
	buf_free(&output->out);
	buf_free(&output->log);
	output->status = 0;
	output->has_exited = false;
}

void background_read_log(const struct background *background, struct buf *log)
{
	char block[FILE_BLOCK];
	ssize_t got =
		background->reaper.pid > 0 ? read(background->streams[1], block, sizeof block) : 0;

	if (got > 0)
		buf_add(log, block, (size_t)got);
}

void background_end(struct background *background)
{
	if (background->reaper.pid <= 0)
		return;
	reaper_finish(&background->reaper);
	close_fd(&background->streams[0]);
	close_fd(&background->streams[1]);
	*background = (struct background){ 0 };
}
