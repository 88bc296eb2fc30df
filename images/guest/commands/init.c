/* The first process of a virtual machine: it runs one command and ends the machine. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "images/guest/probe.h"
#include "images/guest/protocol.h"

enum {
	DISK_TRIES = 3000,
	DISK_PAUSE_MICROSECONDS = 10000
};

/* A module that does not suit this machine, such as the other maker's KVM, just fails to load. */
static void load_modules(void)
{
	glob_t found;

	if (glob(GUEST_MODULES "/*", 0, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		int fd = open(found.gl_pathv[i], O_RDONLY);

		syscall(SYS_finit_module, fd, "", 0);
		close(fd);
	}
	globfree(&found);
}

static void mount_kernel_trees(void)
{
	mount("proc", "/proc", "proc", 0, NULL);
	mount("sysfs", "/sys", "sysfs", 0, NULL);
	mount("devtmpfs", "/dev", "devtmpfs", 0, NULL);
}

static bool enter_disk(void)
{
	load_modules();
	for (int tries = 0; tries < DISK_TRIES && access(GUEST_DISK, F_OK) < 0; tries++)
		usleep(DISK_PAUSE_MICROSECONDS);
	if (mount(GUEST_DISK, GUEST_ROOT, "ext4", MS_RDONLY, NULL) < 0 || chdir(GUEST_ROOT) < 0 ||
	    mount(".", "/", NULL, MS_MOVE, NULL) < 0 || chroot(".") < 0) {
		perror("cannot make " GUEST_DISK " the root");
		return false;
	}
	mount_kernel_trees();
	mount("tmpfs", "/tmp", "tmpfs", 0, NULL);
	return true;
}

static _Noreturn void run_command(const struct strs *argv, int input, int output)
{
	if (argv->len > 0 && dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0)
		execv(argv->at[0], (char *const *)argv->at);
	perror("cannot run the command");
	_exit(127);
}

static int relay_command(const struct strs *argv, int input)
{
	AUTO(mem_free_text) char *line = NULL;
	int ends[2], status = W_EXITCODE(127, 0);
	size_t cap = 0;
	FILE *output;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC) < 0 || (child = fork()) < 0)
		return status;
	if (child == 0)
		run_command(argv, input, ends[1]);
	close(ends[1]);
	output = mem_check(fdopen(ends[0], "r"));
	while (getline(&line, &cap, output) > 0) {
		printf(CONSOLE_OUTPUT "%s", line);
		fflush(stdout);
	}
	fclose(output);
	waitpid(child, &status, 0);
	return status;
}

static int run_init(void)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *words = slurp(&arena, GUEST_ARGV), *text = slurp(&arena, GUEST_STDIN);
	int input = text ? open(GUEST_STDIN, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	struct strs argv = text_split(&arena, words, "\n");

	/* Anywhere else, this would restart someone's computer. */
	if (getpid() != 1 || !words) {
		fputs("probe init runs only as the first process of a pinlab guest\n", stderr);
		return 2;
	}
	mount_kernel_trees();
	if (access(GUEST_ROOT, F_OK) < 0 || enter_disk())
		printf("\n" CONSOLE_STATUS "%d\n", relay_command(&argv, input));
	fflush(stdout);
	tcdrain(STDOUT_FILENO);
	return reboot(getenv(GUEST_POWER_OFF) ? RB_POWER_OFF : RB_AUTOBOOT);
}

const struct guest_command guest_init[] = { { "init", run_init }, { 0 } };
