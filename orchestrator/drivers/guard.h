/*
 * The seven layers of hardening, which are called guards here since an image has layers too.
 * A driver turns on those that its engine has a setting for. The rest are put around the engine.
 */
#pragma once

#include "base/text.h"

enum guard {
	GUARD_SECCOMP,
	GUARD_APPARMOR,
	GUARD_SELINUX,
	GUARD_USER_NAMESPACE,
	GUARD_CAP_DROP,
	GUARD_NO_NEW_PRIVS,
	GUARD_PIDS_LIMIT,
	GUARD_COUNT,
};

#define GUARD_BIT(guard) (1U << (guard))
#define GUARD_SELINUX_LABEL "system_u:system_r:container_t:s0"

enum {
	GUARD_MOST_PIDS = 4096, /* more than an engine needs, even with a thread for each CPU */
	GUARD_FIRST_ID =
		1 << 30, /* of a container's own users; far above any that a host hands out */
	GUARD_ID_COUNT = 65536,
};

/* By enum guard, and the calls that the stock filter denies. NULL ends both. */
extern const char *const guard_names[], *const guard_denied_calls[];

struct sandbox;

/* Loads what the sandbox's guards need: an AppArmor profile named after its id. */
int guards_load(struct sandbox *box, struct err *err);
/* Unloads the profile of that id, if there is one. */
void guards_unload(const char *id);
/* In the child, before exec: puts the guards that the driver has not taken around it. */
int guards_wrap(const struct sandbox *box, struct err *err);
/* In a child, before it runs the bare probe: shows that this host can give every one of them. */
int guards_rehearse(const struct sandbox *box, struct err *err);
/* Whether those guards, or a control for them, cost the engine root's access to others' files. */
bool guards_lose_file_access(const struct sandbox *box);
/* Whether those guards make an engine that starts as root run as the lab's owner. */
bool guards_change_user(const struct sandbox *box);
/* Whether a guard is wanted; if so, the driver now answers for it. */
bool guard_take(struct sandbox *box, enum guard guard);
