#include "provision/host.h"

#include <linux/magic.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/privilege.h"
#include "provision/kvm.h"

static const char *setting_in(struct arena *arena, const char *path, const char *key)
{
	return text_field(arena, file_peek(arena, path), key);
}

const char *host_distribution(struct arena *arena, const char *os_release)
{
	const char *id = text_field(arena, os_release, "ID");
	const char *version = text_field(arena, os_release, "VERSION_ID");

	return arena_printf(arena, "%s %s", id ? id : "unknown", version ? version : "unversioned");
}

static const char *distribution(struct arena *arena)
{
	const char *path =
		file_exists("/etc/os-release") ? "/etc/os-release" : "/usr/lib/os-release";

	return host_distribution(arena, file_peek(arena, path));
}

static const char *cgroups(void)
{
	struct statfs fs;

	if (statfs("/sys/fs/cgroup", &fs) == 0 && fs.f_type == CGROUP2_SUPER_MAGIC)
		return "v2";
	if (statfs("/sys/fs/cgroup/unified", &fs) == 0 && fs.f_type == CGROUP2_SUPER_MAGIC)
		return "hybrid";
	return file_exists("/sys/fs/cgroup/memory") ? "v1" : "none";
}

/* securityfs has the full list, but is often not mounted. These three show without it. */
static const char *security_modules(struct arena *arena)
{
	const char *listed = file_peek(arena, "/sys/kernel/security/lsm");
	struct strs found = { 0 };

	if (listed)
		return listed;
	if (host_has_apparmor())
		strs_add(arena, &found, "apparmor");
	if (host_has_selinux())
		strs_add(arena, &found, "selinux");
	if (file_exists("/proc/sys/kernel/yama"))
		strs_add(arena, &found, "yama");
	return found.len ? strs_join(arena, &found, ",") : "none seen";
}

static void add(struct arena *arena, struct host *host, const char *name, const char *value)
{
	*VEC_PUSH(arena, &host->facts) = (struct host_fact){ name, arena_strdup(arena, value) };
}

/* Notes what the study's host had for the fact that was added last, unless this one `matches`. */
static void expect(struct host *host, const char *expected, bool matches)
{
	if (!matches)
		host->facts.at[host->facts.len - 1].expected = expected;
}

static void add_expecting(struct arena *arena, struct host *host, const char *name,
			  const char *value, const char *expected)
{
	add(arena, host, name, value);
	expect(host, expected, text_equal(value, expected));
}

/* The switches that decide what an unprivileged process may reach. */
static void add_sysctls(struct arena *arena, struct host *host)
{
	static const char *const names[] = {
		"kernel.apparmor_restrict_unprivileged_userns",
		"kernel.io_uring_disabled",
		"kernel.perf_event_paranoid",
		"kernel.unprivileged_bpf_disabled",
		"kernel.yama.ptrace_scope",
		"vm.unprivileged_userfaultfd",
	};

	ARRAY_EACH(name, names)
		add(arena, host, *name,
		    file_peek(arena,
			      path_join(arena, "/proc/sys", text_replace(arena, *name, ".", "/"))));
}

struct host host_inspect(struct arena *arena)
{
	const char *flag_line = setting_in(arena, "/proc/cpuinfo", "flags");
	struct strs flags = text_split(arena, flag_line, " ");
	const char *model = setting_in(arena, "/proc/cpuinfo", "model name");
	const char *cpus = arena_printf(arena, "%ld", sysconf(_SC_NPROCESSORS_ONLN));
	const char *lsms = security_modules(arena);
	struct host host = { .kvm_problem = kvm_problem(&flags) };
	struct utsname names = { 0 };

	uname(&names);
	add_expecting(arena, &host, "distribution", distribution(arena), "ubuntu 24.04");
	add(arena, &host, "kernel", names.release);
	expect(&host, "6.8", text_after(names.release, "6.8.") != NULL);
	add_expecting(arena, &host, "architecture", names.machine, "x86_64");
	add(arena, &host, "cpu.model", model);
	add(arena, &host, "cpu.count", cpus);
	add(arena, &host, "memory", setting_in(arena, "/proc/meminfo", "MemTotal"));
	add_expecting(arena, &host, "machine",
		      strs_has(&flags, "hypervisor") ? "virtual" : "bare metal", "bare metal");
	add_expecting(arena, &host, "cgroups", cgroups(), "v2");
	add(arena, &host, "lsms", lsms);
	expect(&host, "apparmor", strstr(lsms, "apparmor") != NULL);
	add_expecting(arena, &host, "kvm", host.kvm_problem ? host.kvm_problem : "works", "works");
	add(arena, &host, "privilege", privilege_available() ? "root" : "user");
	add_sysctls(arena, &host);
	return host;
}

const char *host_describe(struct arena *arena)
{
	const char *model = setting_in(arena, "/proc/cpuinfo", "model name");
	struct utsname names = { 0 };

	uname(&names);
	return arena_printf(arena, "%s, Linux %s, %ld x %s", distribution(arena), names.release,
			    sysconf(_SC_NPROCESSORS_ONLN), model ? model : names.machine);
}

bool host_has_apparmor(void)
{
	AUTO(arena_free) struct arena arena = { 0 };

	return text_equal(file_peek(&arena, "/sys/module/apparmor/parameters/enabled"), "Y");
}

bool host_has_selinux(void)
{
	return file_exists("/sys/fs/selinux/enforce");
}
