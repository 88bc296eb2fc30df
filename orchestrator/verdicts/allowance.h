/*
 * What a user accepts of a boundary. A run records each as PROBE, as PROBE=NAME, or as PROBE=ITEM
 * with an item written as in a finding: HOSTPATH, or HOSTPATH -> GUESTPATH if it also accepts
 * whatever the guest has at exactly that place.
 */
#pragma once

#include "base/settings.h"
#include "base/text.h"

struct allowance {
	const char *probe;
	const char *host;  /* a path or a variable's name; NULL accepts any outcome */
	const char *guest; /* may be NULL */
	bool is_used;
};

/* One item of a finding's value. `guest` is `host` unless the guest has it elsewhere. */
struct exposed {
	const char *text, *host, *guest;
};

struct exposed exposed_parse(struct arena *arena, const char *item);

struct allowance allowance_parse(struct arena *arena, const char *recorded);
bool allowance_covers(const struct allowance *allowance, const struct exposed *item);

/*
 * From the values of --allow to what a run records. Paths are resolved now, so that the record
 * means the same on any host.
 */
int allowances_resolve(struct arena *arena, struct strs typed, const struct settings *settings,
		       struct strs *recorded, struct err *err);
