/* The machine that a run is made on, and how it differs from the study's. */
#pragma once

#include "ledger/run.h"

struct host {
	struct host_facts facts;

	const char *kvm_problem; /* NULL if KVM works */
};

/* Looks, and changes nothing. */
struct host host_inspect(struct arena *arena);
/* One line, with nothing that identifies the machine. */
const char *host_describe(struct arena *arena);
bool host_has_apparmor(void);
bool host_has_selinux(void);
/* "debian 12", from the text of an os-release file. */
const char *host_distribution(struct arena *arena, const char *os_release);
