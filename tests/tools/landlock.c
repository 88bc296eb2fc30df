/*
 * usage: landlock [-r PATH | -w PATH | -d CALL | -k CALL]... PROGRAM [ARGUMENT]...
 *
 * A sandbox as the coding agents have one: every path is visible, but only those after -r can be
 * read and those after -w written. The program's own file can be read. A call after -d fails with
 * EPERM, and one after -k kills.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define READING \
	(LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define ALL ((LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1)
#define ON_A_FILE \
	(LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE)

static long allow(long rules, const char *path, __u64 access)
{
	struct landlock_path_beneath_attr rule = { access, open(path, O_PATH | O_CLOEXEC) };
	struct stat st;

	if (fstat(rule.parent_fd, &st) == 0 && !S_ISDIR(st.st_mode))
		rule.allowed_access &= ON_A_FILE;
	return syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

static long add(long rules, scmp_filter_ctx filter, int option, const char *word)
{
	if (option == 'r' || option == 'w')
		return allow(rules, word, option == 'r' ? READING : ALL);
	return seccomp_rule_add(filter,
				option == 'd' ? SCMP_ACT_ERRNO(EPERM) : SCMP_ACT_KILL_PROCESS,
				seccomp_syscall_resolve_name(word), 0);
}

int main(int argc, char *argv[])
{
	struct landlock_ruleset_attr handled = { ALL };
	long rules = syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	long result = rules;

	for (int option; result >= 0 && (option = getopt(argc, argv, "+r:w:d:k:")) > 0;)
		result = option == '?' ? -1 : add(rules, filter, option, optarg);
	if (result >= 0 && optind < argc && allow(rules, argv[optind], READING) == 0 &&
	    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	    syscall(SYS_landlock_restrict_self, rules, 0) == 0 && seccomp_load(filter) == 0)
		execv(argv[optind], argv + optind);
	perror("landlock");
	_exit(1);
}
