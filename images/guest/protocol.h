/* What pinlab and the probe agree on. docs/method.md describes the probe's report. */
#pragma once

#define GUEST_PROBE "/pinlab/probe"

/*
 * As a virtual machine's first process, the probe runs the command in GUEST_ARGV (one word to a
 * line) on the input in GUEST_STDIN, or the console's if there is none. The serial console is all
 * it has, so it marks each line.
 */
#define GUEST_ARGV "/pinlab/argv"
#define GUEST_STDIN "/pinlab/stdin"
/* If the directory GUEST_ROOT exists, it first loads all in GUEST_MODULES and moves to the disk. */
#define GUEST_MODULES "/pinlab/modules"
#define GUEST_ROOT "/pinlab/root"
#define GUEST_DISK "/dev/vda"
/* With this in its environment, it ends the machine by switching off, not by a reset. */
#define GUEST_POWER_OFF "pinlab_power_off"
#define CONSOLE_OUTPUT "@pinlab-out "
#define CONSOLE_STATUS "@pinlab-status "

/* Each launch has a directory of this name and 16 hex digits. To see it is to see a host path. */
#define PATH_MARKER "pinlab-"

enum {
	PATH_MARKER_DIGITS = 16
};

/* The probe prints this line, and then waits for one on its stdin: or if there is no more, a while.
 */
#define GUEST_PAUSED "{\"paused\":\"for the host\"}"

/* The call that the primitive user_namespace reports, once it has made one. */
#define CALL_IN_USER_NAMESPACE "using a capability in the new namespace"

/* The one probe that the workload reports by itself. */
#define PROBE_DEVICES "dev.nodes"
