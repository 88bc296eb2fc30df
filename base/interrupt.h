/*
 * Ctrl-C and its kin set a flag. Long loops check it, then fail like any other error. Whatever
 * does not look in time, or is blocked, is ended by a watchdog within a second of the signal: that
 * is as safe as a kill, and it first removes what is half made.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/err.h"

/* Catches SIGINT, SIGTERM and SIGHUP; makes a closed pipe or a full quota an error from write. */
void interrupt_install(void);
/* The signal that was caught, or 0. */
int interrupt_signal(void);
/* Milliseconds since then, or 0. */
int64_t interrupt_elapsed(void);
/* Fails with ERR_INTERRUPTED once a signal was caught. */
int interrupt_check(struct err *err);
/* Sleeps, unless a signal is caught. */
int interrupt_sleep(int64_t milliseconds, struct err *err);
/* Dies of the signal that was caught, so that a calling shell stops too. */
_Noreturn void interrupt_exit(void);

/* What the watchdog does before the end. `run` is called on its thread, while the others go on. */
struct exit_hook {
	void (*run)(const void *context);
	const void *context;
	struct exit_hook *next;
};

/* The newest runs first. A hook must stay where it is until it is removed. */
void interrupt_add_hook(struct exit_hook *hook);
/* One that was never added is no error. */
void interrupt_remove_hook(struct exit_hook *hook);

/*
 * Keeps the watchdog out of a short step, such as the rename of something that a hook removes.
 * Use as: AUTO(interrupt_release) bool held = interrupt_hold();
 */
bool interrupt_hold(void);
void interrupt_release(const bool *held);
