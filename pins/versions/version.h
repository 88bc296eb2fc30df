/*
 * The default ordering, and the habits that it reads into a version.
 *
 * Versions as projects spell them: 44.0, 1.0.0-rc95, 1.4.0-rc.3, 20260209.1, 1.1.1w.
 * Numbers compare as numbers, missing ones are zero, a pre-release comes before its release, and
 * separators do not matter. What follows a "+" orders the builds of one version: 1.0, 1.0+k3s1,
 * 1.0+k3s2. Go's "+incompatible" is no build.
 */
#pragma once

#include "base/text.h"

/* The version in a tag or label, without a prefix such as "v" or "release-"; NULL if it has none.
 */
const char *version_in(const char *text);
bool version_has_build(const char *version);
/* Its first number. */
uint64_t version_major(const char *version);
/* Whether it says "rc", "dev" or the like, and not just anything after a dash. */
bool version_names_stage(const char *version);
/* The wildcard for its release branch: "1.2.x" for 1.2.8. */
const char *version_branch(struct arena *arena, const char *version);
/* "1.2" for 1.2.x or 1.2.*; NULL for what is no wildcard. */
const char *version_wildcard_stem(struct arena *arena, const char *text);
/* Whether it is as short as 1.2, which in a sentence can mean every 1.2.x. */
bool version_may_name_series(const char *version);
/* The commit id that ends a label (v1.2_458ca91, v1.2-3-g458ca91, a Go pseudo-version), or NULL. */
const char *version_commit(struct arena *arena, const char *text);
