/* What a run rests on: its evidence, what its launches used, and what those were made from. */
#pragma once

#include "base/map.h"
#include "ledger/store.h"

enum run_input_role {
	ROLE_INPUT,    /* it was fetched, and can be again */
	ROLE_BUILT,    /* it can be made again from its inputs */
	ROLE_EVIDENCE, /* the run's own: the lock, the probe and what that printed */
};

struct run_input_ref {
	struct run_input *item;
};

struct run_input_list {
	struct run_input_ref *at;
	size_t len, cap;
};

struct run_input {
	struct artifact artifact; /* its kind and name are NULL if the ledger has no row for it */
	enum run_input_role role;
	bool is_grounded;      /* it is evidence, or pinned, or built only from such */
	struct rows pins;      /* those of the run that name it, or its commit */
	struct rows downloads; /* sha256, address, commit_id, imported, entry */
	const char *build_key; /* if it was built */
	struct run_input_list inputs;
	bool is_listed;
};

/* Starts zeroed; free it with AUTO(run_inputs_free). */
struct run_inputs {
	struct arena arena;
	struct db *db;
	struct value entry;
	struct rows pins;
	struct map by_digest, pins_by_key;
	struct map entries; /* the numbers of those whose rows were used, its own among them */
	struct run_input_list items; /* in the order of their hashes */
};

/* With the run 0 it lists nothing, but run_inputs_find answers for the whole lab. */
int run_inputs_load(struct run_inputs *run_inputs, struct db *db, int64_t run, struct err *err);
/* An artifact with all below it, or NULL if the ledger cannot be read. */
struct run_input *run_inputs_find(struct run_inputs *run_inputs, const char *sha256,
				  struct err *err);
void run_inputs_free(struct run_inputs *run_inputs);
