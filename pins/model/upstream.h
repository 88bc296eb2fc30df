/* What a lock knows about an engine: its releases, its advisory records, and where their commits
 * are. */
#pragma once

#include "base/map.h"
#include "pins/advisories/catalogue.h"
#include "pins/advisories/record.h"
#include "pins/model/fuzzing.h"
#include "pins/set/set.h"

/* A release, or a tag that is spelt like one, such as a release candidate. */
struct release {
	struct tag tag;
	const char *version;
	bool counts; /* the engine's `releases` pattern matches it */
	/* If its go.mod names a module /vN: its version as that, which need not be the tag's. */
	const char *module_version;
};

/* A commit that some record names, and that the engine's repository has. */
struct advisory_commit {
	const char *name; /* as the record spells it */
	struct commit_id commit;
	bool *held_by; /* for each of the engine's releases */
	size_t first;  /* the lowest release that holds it; their number if none does */
	/* Only where a record needs its ancestors, and otherwise NULL and 0: */
	bool *holds;	/* for each release */
	uint64_t depth; /* how many there are, with itself */
};

/* The newest commit of a repository's default branch, when it was locked. */
struct tip {
	struct commit_id commit;
	int64_t date;
};

struct upstream {
	const struct engine *engine;
	struct tip tip;
	VEC(struct release) releases; /* lowest version first */
	struct records records;
	struct strs sources;	  /* the entries of `advisories` that it was made from */
	struct strs unread;	  /* sources that needed the network, under --offline */
	struct coverage coverage; /* the catalogue's, if it is a source */
	VEC(struct advisory_commit) advisory_commits; /* sorted by name */
	struct fuzzing fuzzing;
};

/* It is a release by the engine's pattern, and was tagged by that day since 1970. */
bool release_is_out(const struct release *release, int64_t day);
/*
 * NULL if there is none. Of several tags for one version, the one that is spelt so wins, and then a
 * release. A version with no build also finds its lowest build.
 */
const struct release *upstream_release(const struct upstream *upstream, const char *version);
/* Some neighbours in an upstream's `releases`. */
struct release_run {
	const struct release *at;
	size_t len;
};

/* The releases that differ from `version` at most in what follows their numbers. */
struct release_run upstream_numbered(const struct upstream *upstream, const char *version);
/* The release with the numbers of `version` whose tag is `text`, but for a prefix; or NULL. */
const struct release *upstream_tagged(const struct upstream *upstream, const char *version,
				      const char *text);
/* Call it once `held_by` is filled. */
void advisory_commit_index(const struct upstream *upstream,
			   struct advisory_commit *advisory_commit);
const struct advisory_commit *upstream_advisory_commit(const struct upstream *upstream,
						       const char *name);
/* The catalogue's coverage, with no first or last day if the OSV API has answered for all days. */
struct coverage upstream_coverage(const struct upstream *upstream);
/* The commit of each release, in order. */
struct commit_id *upstream_commits(struct arena *arena, const struct upstream *upstream);
void upstream_sort(struct upstream *upstream);

/* Its form in a lock. Set `engine` before reading. */
json_t *upstream_to_json(const struct upstream *upstream);
bool upstream_from_json(struct arena *arena, const json_t *json, struct upstream *upstream);
void tip_to_json(const struct tip *tip, json_t *owner);
bool tip_from_json(const json_t *owner, struct tip *tip);
