/* What a guest does while the host watches. docs/method.md defines both workloads. */
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "images/guest/probe.h"
#include "images/guest/protocol.h"

enum {
	LIGHT_ROUNDS = 20,
	HEAVY_ROUNDS = 20,
	HEAVY_MEMORY = 4 << 20,
	HEAVY_WRITES = 64,
	UNANSWERED_SECONDS = 2, /* for an engine that passes no input on while it runs */
};

/* Tells the host that a phase has ended, and waits for it to look. */
static bool pause_for_host(void)
{
	char reply;

	puts(GUEST_PAUSED);
	fflush(stdout);
	return read(STDIN_FILENO, &reply, 1) == 1 || sleep(UNANSWERED_SECONDS) == 0;
}

static bool light_round(void)
{
	int fd = open("/proc/self/stat", O_RDONLY);
	char block[512];

	return fd >= 0 && read(fd, block, sizeof block) > 0 && close(fd) == 0 &&
	       nanosleep(&(struct timespec){ .tv_nsec = 2000000 }, NULL) == 0;
}

static bool use_memory_and_file(void)
{
	char *memory = mmap(NULL, HEAVY_MEMORY, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);
	int fd = memfd_create("workload", 0);
	bool ok = memory != MAP_FAILED && fd >= 0;
	struct stat st;

	if (ok)
		memset(memory, 1, HEAVY_MEMORY);
	for (int i = 0; ok && i < HEAVY_WRITES; i++)
		ok = write(fd, memory, 4096) == 4096 && pread(fd, memory, 4096, 0) == 4096;
	return ok && fsync(fd) == 0 && fstat(fd, &st) == 0 && ftruncate(fd, 0) == 0 &&
	       mprotect(memory, HEAVY_MEMORY, PROT_READ) == 0 && munmap(memory, HEAVY_MEMORY) == 0;
}

static int visit_quietly(const char *path, const struct stat *st, int type, struct FTW *walk)
{
	(void)path, (void)st, (void)type;
	return walk->level > 0 ? FTW_SKIP_SUBTREE : FTW_CONTINUE;
}

static bool heavy_round(void)
{
	int ends[2], status = 1;
	char done = 0;
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0 || (child = fork()) < 0)
		return false;
	if (child == 0)
		_exit(!(use_memory_and_file() &&
			nftw("/", visit_quietly, 4, FTW_PHYS | FTW_ACTIONRETVAL) == 0 &&
			send(ends[1], "y", 1, 0) == 1));
	close(ends[1]);
	recv(ends[0], &done, 1, 0);
	close(ends[0]);
	return waitpid(child, &status, 0) == child && status == 0 && done;
}

static bool repeat(bool (*round)(void), int rounds)
{
	while (rounds-- > 0) {
		if (!round()) {
			fputs("the workload failed\n", stderr);
			return false;
		}
	}
	return true;
}

static int report_device(const char *path, const struct stat *st, int type, struct FTW *walk)
{
	(void)walk;
	if (type == FTW_F && (S_ISCHR(st->st_mode) || S_ISBLK(st->st_mode)))
		REPORT("probe", PROBE_DEVICES, "source", path, "value",
		       S_ISCHR(st->st_mode) ? "character" : "block");
	/* Terminals come and go, and what programs share there is not devices. */
	return strcmp(path, "/dev/pts") == 0 || strcmp(path, "/dev/shm") == 0 ? FTW_SKIP_SUBTREE
									      : FTW_CONTINUE;
}

static int run_workload(void)
{
	return !(pause_for_host() && repeat(light_round, LIGHT_ROUNDS) && pause_for_host() &&
		 repeat(heavy_round, HEAVY_ROUNDS) && pause_for_host() &&
		 nftw("/dev", report_device, 8, FTW_PHYS | FTW_ACTIONRETVAL) == 0);
}

static int hold(void)
{
	return !(repeat(light_round, 1) && repeat(heavy_round, 1) && pause_for_host());
}

const struct guest_command guest_workload[] = { { "workload", run_workload },
						{ "hold", hold },
						{ 0 } };
