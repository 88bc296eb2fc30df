/*
 * The seven layers of hardening. A driver turns on those that its engine has a setting for. The
 * rest are put around the engine.
 */
#pragma once

#include "base/text.h"

enum hardening {
	HARDENING_SECCOMP,
	HARDENING_APPARMOR,
	HARDENING_SELINUX,
	HARDENING_USER_NAMESPACE,
	HARDENING_CAP_DROP,
	HARDENING_NO_NEW_PRIVS,
	HARDENING_PIDS_LIMIT,
	HARDENING_COUNT,
};

#define HARDENING_BIT(layer) (1U << (layer))
#define HARDENING_SELINUX_LABEL "system_u:system_r:container_t:s0"

enum {
	HARDENING_MOST_PIDS = 4096, /* more than an engine needs, even with a thread for each CPU */
	HARDENING_FIRST_ID =
		1 << 30, /* of a container's own users; far above any that a host hands out */
	HARDENING_ID_COUNT = 65536,
};

/* By enum hardening, and the calls that the default filter denies. NULL ends both. */
extern const char *const hardening_names[], *const hardening_denied_calls[];

struct sandbox;

/* Loads what the sandbox's hardening layers need: an AppArmor profile named after its id. */
int hardening_load(struct sandbox *box, struct err *err);
/* Unloads the profile of that id, if there is one. */
void hardening_unload(const char *id);
/* In the child, before exec: puts the hardening layers that the driver has not taken around it. */
int hardening_apply(const struct sandbox *box, struct err *err);
/* In a child, before it runs the bare probe: shows that this host can give every one of them. */
int hardening_self_test(const struct sandbox *box, struct err *err);
/* Whether those hardening layers, or a control for them, cost the engine root's access to others'
 * files. */
bool hardening_loses_file_access(const struct sandbox *box);
/* Whether those hardening layers make an engine that starts as root run as the lab's owner. */
bool hardening_changes_user(const struct sandbox *box);
/* Whether a hardening layer is wanted; if so, the driver now answers for it. */
bool hardening_take(struct sandbox *box, enum hardening layer);
