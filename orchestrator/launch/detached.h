/* Work that must be finished even after a signal, which pinlab must still obey at once. */
#pragma once

#include "base/err.h"

/*
 * Runs `job`, which must keep to a time limit, in a process of its own, and returns what it does.
 * After a signal it waits only a moment: the job then goes on, and this fails with ERR_INTERRUPTED.
 */
int detached_run(int (*job)(void *context, struct err *err), void *context, struct err *err);
