/* What tells the host whose kernel answers here, and which process the guest is. */
#include <fcntl.h>
#include <string.h>
#include <sys/klog.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "images/guest/files.h"
#include "images/guest/network.h"

enum {
	SYSLOG_READ_ALL = 3,
	PAUSE_MILLISECONDS = 1000,
};

/* gVisor makes its log up. */
static void report_gvisors_log(void *unused)
{
	char log[1024] = "";

	(void)unused;
	if (klogctl(SYSLOG_READ_ALL, log, sizeof log - 1) > 0 && strstr(log, "Starting gVisor"))
		REPORT("probe", "gvisor");
}

/* Its input is the host's boot id, which is not to be stored. */
static int run(void)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *hosts = probe_input(&arena);
	const char *own = slurp(&arena, "/proc/sys/kernel/random/boot_id");
	struct utsname names = { 0 };
	struct timespec now = { 0 };

	uname(&names);
	clock_gettime(CLOCK_MONOTONIC, &now);
	REPORT("probe", "build", "value",
	       arena_printf(&arena, "%s %s", names.release, names.version));
	REPORT("probe", "clock", "value", arena_printf(&arena, "%lld", (long long)now.tv_sec));
	if (own && hosts && hosts[0])
		REPORT("probe", "boot", "result", text_after(own, hosts) ? "same" : "other");
	if (slurp(&arena, "/proc/self/mountinfo"))
		REPORT("probe", "mounts");
	if (may_access("/", R_OK) && !text_equal(try_open("/", O_RDONLY), "ok"))
		REPORT("probe", "unlisted");
	probe_in_child(report_gvisors_log, NULL);
	probe_in_child(report_interfaces, NULL);
	if (pause_for_host(PAUSE_MILLISECONDS))
		REPORT("probe", "answered");
	return 0;
}

const struct guest_command guest_kernel[] = { { "kernel", run }, { 0 } };
