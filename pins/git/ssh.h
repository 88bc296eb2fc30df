/*
 * Git over SSH, through the system's ssh. The SSH in the distributions' libgit2 reads no
 * ~/.ssh/config, and on Debian 12 cannot use an RSA key with a server of today.
 */
#pragma once

#include <git2.h>
#include <git2/sys/transport.h>

#include "base/err.h"

/* One conversation with a server. Its members are ssh.c's own, but for `failure`. */
struct ssh {
	git_smart_subtransport_definition definition;
	git_smart_subtransport transport;
	git_smart_subtransport_stream stream;
	int socket, log;
	struct err failure; /* ERR_NONE, or ssh's own account of why it ended */
};

/* Makes libgit2 use `ssh` for every SSH address. For a reaper's child. Fails as libgit2 does. */
int ssh_register(struct ssh *ssh);
