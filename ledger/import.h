/* Bringing another lab's run into this ledger, wrapped in an entry of our own. */
#pragma once

#include "ledger/audit.h"
#include "ledger/bundle.h"
#include "ledger/entry.h"

/* Adds the pins of a lock in the store of `source_lab` to the entry. */
typedef int import_pins(void *judge_context, const struct lab *source_lab,
			const struct digest *pinset, struct entry *entry, struct err *err);

struct import {
	const char *label;     /* given, or NULL */
	import_pins *add_pins; /* given */
	audit_judge *judge;    /* given */
	void *judge_context;

	int64_t run;
	bool is_new;
	struct strs differences; /* as in `struct judging`, for a new run; the bundle owns them */
};

/* A run that the ledger has already is left as it is, but the store still gets the files. */
int import_bundle(const struct lab *lab, struct bundle *bundle, struct import *import,
		  struct err *err);
