/* The rules of the axis boundary, one for each probe. docs/method.md has them in words. */
#pragma once

#include "orchestrator/launch/driver.h"
#include "orchestrator/launch/readings.h"

/* What a rule has to go on. */
struct crossing {
	struct arena *arena;
	struct readings guest, host;
	enum kernel_kind kernel;
};

/* What it concludes. Starts zeroed but for `arena`. */
struct ruling {
	struct arena *arena;
	struct strs open;   /* the items of the value */
	const char *reason; /* for what is open, or else for why nothing is */
	const char *doubt;  /* why there may be more; or NULL */
	const char *lack;   /* why it could not be tried at all; or NULL */
	const char *caveat; /* the value of a finding that is closed; or NULL */
};

void rule_host_write(const struct crossing *crossing, struct ruling *ruling);
void rule_host_home(const struct crossing *crossing, struct ruling *ruling);
void rule_host_sockets(const struct crossing *crossing, struct ruling *ruling);
void rule_host_settings(const struct crossing *crossing, struct ruling *ruling);
void rule_host_devices(const struct crossing *crossing, struct ruling *ruling);
void rule_host_ipc(const struct crossing *crossing, struct ruling *ruling);
void rule_host_env(const struct crossing *crossing, struct ruling *ruling);
void rule_host_fds(const struct crossing *crossing, struct ruling *ruling);
void rule_host_network(const struct crossing *crossing, struct ruling *ruling);
void rule_host_processes(const struct crossing *crossing, struct ruling *ruling);
void rule_host_terminal(const struct crossing *crossing, struct ruling *ruling);
void rule_host_root(const struct crossing *crossing, struct ruling *ruling);

/* The first reason that is given for an item stands. */
void ruling_open(struct ruling *ruling, const char *item, const char *reason);
/* A word of a report that text_encode wrote, as an item. */
const char *ruling_word(const struct ruling *ruling, const char *encoded);
/* The "result" of the first such line; or NULL. */
const char *result_of(const struct readings *readings, const char *probe, const char *source);
/* Whether the guest is in the host's namespace of that kind, and whether that is not known. */
bool crossing_shares(const struct crossing *crossing, const char *namespace);
bool crossing_may_share(const struct crossing *crossing, const char *namespace);
