/* The guest's sockets. It connects only to the host's bait. Each is work for probe_in_child. */
#pragma once

#include "images/guest/hints.h"

/* Its interfaces that are up, besides the loopback. */
void report_interfaces(void *unused);
/* `hints` is a struct hints. */
void report_listeners(void *hints);
/* Whether it may connect to Unix sockets at all, and whether it reaches the abstract bait. */
void report_unix_sockets(void *hints);
/* Connects to the bait at `path`. */
void report_bait_socket(void *path);
