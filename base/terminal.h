/* A pseudo-terminal of our own, which stands in for the user's. */
#pragma once

#include <sys/ioctl.h>
#include <sys/types.h>

#include "base/err.h"

/* Starts zeroed; end it with terminal_close. */
struct terminal {
	bool is_open;
	int master, slave;
	dev_t device;
	struct winsize size; /* its pixels are random, so that it can be told from any other */
};

/* It does not echo, and reading its master does not wait. */
int terminal_open(struct terminal *terminal, struct err *err);
void terminal_close(struct terminal *terminal);
/* For a reaper's child: starts a session, with this as its controlling terminal. */
int terminal_control(const struct terminal *terminal, struct err *err);
/* Whether it is the controlling terminal of that process. */
bool terminal_controls(const struct terminal *terminal, pid_t pid);
