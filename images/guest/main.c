/*
 * The probe's commands, and its way of reading and reporting.
 * usage: probe COMMAND [PATIENCE [INPUT]...]; protocol.h explains the last two.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "images/guest/probe.h"
#include "images/guest/protocol.h"

enum {
	RETRY_MILLISECONDS = 20
};

/* The process's own arguments: NULL if it has none, and those that follow. */
static const char *patience;
static char *const *input;
/* Under a wrapper: the lines that name a probe, which it and its children have printed. */
static size_t *lines;
static volatile sig_atomic_t signals;

static void print_string(const char *text)
{
	putchar('"');
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
			printf("\\u%04x", *at);
		else
			putchar(*at);
	}
	putchar('"');
}

void report(const char *const pairs[], size_t count)
{
	for (size_t i = 0; i + 1 < count; i += 2) {
		if (!pairs[i + 1])
			continue;
		putchar(i == 0 ? '{' : ',');
		print_string(pairs[i]);
		putchar(':');
		print_string(pairs[i + 1]);
	}
	if (lines && text_equal(pairs[0], "probe"))
		++*lines;
	puts("}");
	fflush(stdout);
}

char *slurp(struct arena *arena, const char *path)
{
	AUTO(buf_free) struct buf text = { 0 };
	int fd = open(path, O_RDONLY | O_CLOEXEC), cause;
	char block[4096];
	ssize_t got;

	if (fd < 0)
		return NULL;
	while ((got = read(fd, block, sizeof block)) > 0)
		buf_add(&text, block, (size_t)got);
	cause = errno;
	close(fd);
	errno = cause;
	for (size_t i = 0; i < text.len; i++) {
		if (text.data[i] == '\0')
			text.data[i] = '\n';
	}
	return got < 0 ? NULL : arena_copy(arena, text.data, text.len);
}

/* A byte at a time, as what follows it on stdin are the host's answers. */
char *probe_input(struct arena *arena)
{
	AUTO(buf_free) struct buf line = { 0 };
	char byte;

	for (char *const *piece = input; patience && *piece; piece++)
		buf_puts(&line, *piece);
	while (!patience && read(STDIN_FILENO, &byte, 1) == 1 && byte != '\n')
		buf_add(&line, &byte, 1);
	return line.len > 0 ? arena_strdup(arena, buf_text(&line)) : NULL;
}

static void count_signal(int number)
{
	(void)number;
	signals++;
}

/*
 * The host answers each pause with a line and, if it can, a signal, since a wrapper may pass on
 * either. A terminal may go on after it seemed to end.
 */
static bool await_answer(int pause, long milliseconds)
{
	static int answers;
	char byte = 0;

	for (; answers < pause && signals < pause; milliseconds -= RETRY_MILLISECONDS) {
		if (milliseconds <= 0)
			return false;
		if (poll(&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, RETRY_MILLISECONDS) <= 0)
			continue;
		if (read(STDIN_FILENO, &byte, 1) == 1)
			answers += byte == '\n';
		else
			usleep(RETRY_MILLISECONDS * 1000);
	}
	return true;
}

/* The host finds it by this name, however deep in a sandbox it is. */
static void take_name(int pause)
{
	static char name[GUEST_NAME_LENGTH + 2] = GUEST_NAME;

	if (pause == 1) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel gives it */
		text_to_hex((const void *)getauxval(AT_RANDOM), GUEST_NAME_DIGITS / 2,
			    name + strlen(GUEST_NAME));
		REPORT("probe", PROBE_PROCESS, "value", name);
	}
	name[GUEST_NAME_LENGTH] = (char)('0' + pause);
	if (pause == 1 || patience)
		prctl(PR_SET_NAME, name);
}

bool pause_for_host(int milliseconds)
{
	static int pauses;
	char answer;

	take_name(++pauses);
	puts(GUEST_PAUSED);
	fflush(stdout);
	if (patience)
		return await_answer(pauses, strtol(patience, NULL, 10));
	if (read(STDIN_FILENO, &answer, 1) == 1)
		return true;
	usleep((unsigned)milliseconds * 1000);
	return false;
}

int probe_in_child(void (*work)(void *context), void *context)
{
	pid_t child = fork();
	int status = -1;

	if (child == 0) {
		work(context);
		_exit(0);
	}
	if (child > 0)
		waitpid(child, &status, 0);
	return status;
}

const char *result_name(long result)
{
	if (result >= 0)
		return "ok";
	return strerrorname_np(errno) ? strerrorname_np(errno) : "EUNKNOWN";
}

void *probe_share(size_t size)
{
	void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	return mem_check(shared == MAP_FAILED ? NULL : shared);
}

static void report_lines(void)
{
	char count[24];

	snprintf(count, sizeof count, "%zu", *lines);
	REPORT("probe", PROBE_LINES, "value", count);
}

static const struct guest_command *find_command(const char *name)
{
	for (const struct guest_command *const *file = guest_commands; *file; file++) {
		for (const struct guest_command *command = *file; command->name; command++) {
			if (text_equal(command->name, name))
				return command;
		}
	}
	return NULL;
}

int main(int argc, char *argv[])
{
	const struct guest_command *command = find_command(argc > 1 ? argv[1] : NULL);
	int status;

	if (!command) {
		fputs("usage: probe COMMAND, such as leakage or surface\n", stderr);
		return 2;
	}
	patience = argv[2];
	input = argv + 3;
	/* A child that a filter kills must not leave a core file on the host. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	if (patience) {
		lines = probe_share(sizeof *lines);
		signal(GUEST_ANSWER, count_signal);
		signal(SIGTTIN, SIG_IGN);
	}
	REPORT("begin", command->name);
	status = command->run();
	if (lines && status == 0)
		report_lines();
	if (status == 0)
		REPORT("end", command->name);
	return status;
}
