/* What a lock knows about an engine's fuzzing. docs/method.md has the rules. */
#pragma once

#include "base/json.h"
#include "pins/model/commit.h"

/* One release's tree. */
struct fuzz_tree {
	uint64_t harnesses;
	const char *ci;	   /* "none", "builds" or "runs" */
	struct strs files; /* those that say so */
};

/* A change to the engine's project in OSS-Fuzz. */
struct fuzz_listing {
	struct commit_id commit;
	int64_t date;
	const char *state; /* "none", "listed" or "built" */
};

struct fuzzing {
	VEC(struct fuzz_tree) trees; /* for each release; empty if the set does not ask */
	struct commit_id oss_fuzz_tip;
	VEC(struct fuzz_listing) listings;
};

struct upstream;

/* Its form in a lock. A tree is written only where it differs from the release before. */
json_t *fuzzing_to_json(const struct upstream *upstream);
bool fuzzing_from_json(struct arena *arena, const json_t *json, struct upstream *upstream);
