/*
 * usage: powerless PROGRAM [ARGUMENT]...
 *
 * Runs a program as Ubuntu 24.04 treats one without root: to make a user namespace succeeds, and
 * gives no capability. There AppArmor's profile unprivileged_userns denies them. Here a filter
 * makes the call do nothing, which needs no AppArmor and changes nothing outside the program.
 */
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char *argv[])
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	if (argc < 2 || !filter ||
	    seccomp_rule_add(filter, SCMP_ACT_ERRNO(0), SCMP_SYS(unshare), 1,
			     SCMP_A0(SCMP_CMP_EQ, CLONE_NEWUSER)) < 0 ||
	    seccomp_load(filter) < 0) {
		fputs("powerless: no program, or no filter\n", stderr);
		return 2;
	}
	execvp(argv[1], argv + 1);
	perror(argv[1]);
	return 127;
}
