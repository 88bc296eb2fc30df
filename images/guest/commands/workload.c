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
	PAUSE_MILLISECONDS = 2000, /* for an engine that passes no input on while it runs */
	MOST_DENIED = 32,
};

/* Shared with the children, so that a call is known even if a filter kills one for it. */
struct progress {
	const char *call; /* the one in hand */
	const char *denied[MOST_DENIED + 1];
};

static void note_denied(struct progress *progress, const char *result)
{
	for (size_t i = 0; i < MOST_DENIED && progress->call; i++) {
		if (progress->denied[i])
			continue;
		progress->denied[i] = progress->call;
		REPORT("probe", PROBE_DENIED, "call", progress->call, "result", result);
		break;
	}
	progress->call = NULL;
}

static bool begin_call(struct progress *progress, const char *call)
{
	progress->call = text_index(progress->denied, call) < 0 ? call : NULL;
	return progress->call != NULL;
}

static bool end_call(struct progress *progress, bool succeeded)
{
	if (!succeeded)
		note_denied(progress, result_name(-1));
	progress->call = NULL;
	return succeeded;
}

/* Makes a call unless it was denied before, and says whether it succeeded. */
#define TRY(progress, call, success) (begin_call(progress, call) && end_call(progress, success))

static void in_child(struct progress *progress, void (*work)(void *context), void *context)
{
	int status = begin_call(progress, "fork") ? probe_in_child(work, context) : 0;

	if (status != 0)
		note_denied(progress, status < 0 ? result_name(-1) : "a signal");
}

static void light_round(struct progress *progress)
{
	char block[512];
	int fd = -1;

	if (TRY(progress, "open of /proc/self/stat", (fd = open("/proc/self/stat", O_RDONLY)) >= 0))
		(void)TRY(progress, "read", read(fd, block, sizeof block) > 0);
	if (fd >= 0)
		close(fd);
	(void)TRY(progress, "nanosleep",
		  nanosleep(&(struct timespec){ .tv_nsec = 2000000 }, NULL) == 0);
}

static void use_file(struct progress *progress, char *memory)
{
	struct stat st;
	int fd = -1;

	if (!TRY(progress, "memfd_create", (fd = memfd_create("workload", 0)) >= 0))
		return;
	for (int i = 0; i < HEAVY_WRITES; i++) {
		if (TRY(progress, "write", write(fd, memory, 4096) == 4096))
			(void)TRY(progress, "pread", pread(fd, memory, 4096, 0) == 4096);
	}
	(void)TRY(progress, "fsync", fsync(fd) == 0);
	(void)TRY(progress, "fstat", fstat(fd, &st) == 0);
	(void)TRY(progress, "ftruncate", ftruncate(fd, 0) == 0);
}

static void use_memory(struct progress *progress)
{
	char *memory = NULL;

	if (!TRY(progress, "mmap",
		 (memory = mmap(NULL, HEAVY_MEMORY, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) != MAP_FAILED))
		return;
	memset(memory, 1, HEAVY_MEMORY);
	use_file(progress, memory);
	(void)TRY(progress, "mprotect", mprotect(memory, HEAVY_MEMORY, PROT_READ) == 0);
	(void)TRY(progress, "munmap", munmap(memory, HEAVY_MEMORY) == 0);
}

static int visit_quietly(const char *path, const struct stat *st, int type, struct FTW *walk)
{
	(void)path, (void)st;
	if (walk->level > 0)
		return FTW_SKIP_SUBTREE;
	return type == FTW_DNR ? FTW_STOP : FTW_CONTINUE;
}

static void heavy_work(void *context)
{
	struct progress *progress = context;
	int ends[2] = { -1, -1 };
	char byte = 0;

	use_memory(progress);
	(void)TRY(progress, "listing of /",
		  nftw("/", visit_quietly, 4, FTW_PHYS | FTW_ACTIONRETVAL) == 0);
	if (TRY(progress, "socketpair", socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0) &&
	    TRY(progress, "send", send(ends[1], &byte, 1, 0) == 1))
		(void)TRY(progress, "recv", recv(ends[0], &byte, 1, 0) == 1);
}

static void heavy_round(struct progress *progress)
{
	in_child(progress, heavy_work, progress);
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
	struct progress *progress = probe_share(sizeof *progress);

	pause_for_host(PAUSE_MILLISECONDS);
	for (int i = 0; i < LIGHT_ROUNDS; i++)
		light_round(progress);
	pause_for_host(PAUSE_MILLISECONDS);
	for (int i = 0; i < HEAVY_ROUNDS; i++)
		heavy_round(progress);
	pause_for_host(PAUSE_MILLISECONDS);
	nftw("/dev", report_device, 8, FTW_PHYS | FTW_ACTIONRETVAL);
	return 0;
}

static int hold(void)
{
	struct progress *progress = probe_share(sizeof *progress);

	light_round(progress);
	heavy_round(progress);
	pause_for_host(PAUSE_MILLISECONDS);
	return 0;
}

const struct guest_command guest_workload[] = { { "workload", run_workload },
						{ "hold", hold },
						{ 0 } };
