/* The parts of a set that lag is worked out from, and what is to be checked against it. */
#pragma once

#include "base/pattern.h"
#include "pins/set/doc.h"

/* Where to look for an engine's fuzzing, and citations for what git cannot show. */
struct fuzz_sources {
	const struct pattern *harness;
	const char *oss_fuzz, *project;
	const char *dashboard, *credited;
};

/* The day on which some releases came out, on someone's word. A tag's own date comes first. */
struct release_date {
	const struct node *node;
	struct strs version;
	const char *date, *source;
	int64_t moment; /* the first second of `date` */
};

struct engine {
	const char *name;
	const struct node *node;
	const char *class, *git;
	const struct pattern *releases;
	struct strs refs; /* to fetch besides branches and tags */
	struct strs advisories, packages;
	VEC(struct release_date) release_dates;
	struct fuzz_sources fuzzing;
};

/* NULL if the set cites none for that version. */
const struct release_date *engine_release_date(const struct engine *engine, const char *version);

struct rules {
	struct rule *at;
	size_t len, cap;
};

/* From a pin to a tag of another repository, where more rules find the engine's pin. */
struct hop {
	const char *git;
	struct strs tag; /* templates; the first that names a tag wins */
	struct rules rules;
};

/* One way to read a pin from a commit. */
struct rule {
	const struct node *node;
	struct strs path;
	const struct pattern *after, *match, *parse;
	const char *follow, *label; /* templates */
	bool submodule, floating, own_numbering;
	struct hop *through;
};

/* What git cannot show about a pin, on someone's word. */
struct override {
	const struct node *node;
	const char *pin, *version, *source;
};

struct product {
	const char *name;
	const struct node *node;
	const char *engine, *git;
	struct strs fork;
	bool rolling;
	struct rules rules;
	VEC(struct override) overrides;
};

/* A pin is frozen once it reaches both. */
struct frozen_threshold {
	uint64_t days, releases;
};

/* A published figure, and the query that measures it. */
struct claim {
	const struct node *node;
	const char *claim, *subject, *published, *sql;
};

struct waiver {
	const struct node *node;
	const char *product, *waive, *reason, *expires;
};
