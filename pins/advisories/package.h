/* Which of the packages and repositories that records name are the engine. */
#pragma once

#include "pins/versions/ordering.h"

/* In this order, so that the best of several is the greatest. */
enum package_match {
	PACKAGE_OTHER,
	PACKAGE_DOUBTFUL, /* it may be the engine: a fork, a part of it, or a crate of its name */
	PACKAGE_ENGINE,
};

struct package_filter {
	const struct ordering *ordering; /* of the engine's versions */
	bool take_all;
	const char *home;  /* the engine's repository, as host/path; NULL if it is local or none */
	struct strs names; /* the engine's own, and its repository's */
	struct strs declared; /* by `packages`, and by osv: sources */
	bool is_closed;	      /* `packages` is given, so a name that it lacks is not the engine's */
};

struct named_package {
	const char *ecosystem; /* as OSV spells it; may be NULL */
	const char *name;
	bool links_engine; /* its record points into the engine's repository */
};

struct engine;
struct package_filter package_filter_of(struct arena *arena, const struct engine *engine);

enum package_match package_match(const struct package_filter *filter,
				 const struct named_package *package);
enum package_match package_match_repository(const struct package_filter *filter,
					    const char *address);
/* Whether a link leads to the engine's repository, or to a page below it. */
bool package_link_is_home(const struct package_filter *filter, const char *url);
/* Whether one of the engine's names is among the parts of `text` between `separators`. */
bool package_is_mentioned(const struct package_filter *filter, const char *text,
			  const char *separators);

/* The package that a purl such as "pkg:npm/left-pad@1.0" names; one with no name for NULL. */
struct named_package package_of_purl(struct arena *arena, const char *purl);
/* Whether a link leads to the repository that a Go module's path names, or to a page below it. */
bool package_link_is_own(const struct named_package *package, const char *url);
/* Its versions are a distribution's own, and say nothing about upstream's. */
bool package_is_distributed(const struct named_package *package);
/* N for a Go module that ends in /vN, and 1 for any other; 0 for no Go module. */
uint64_t package_module(const struct named_package *package);
/* As `packages` takes it: "npm/left-pad". */
const char *package_describe(struct arena *arena, const struct named_package *package);
