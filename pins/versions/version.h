/*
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
/* Below, at or above zero, as strcmp. */
int version_compare(const char *a, const char *b);
/* The same, but a bound that names no build stands for all builds of its version. */
int version_compare_to_bound(const char *version, const char *bound);
/* Whether they differ at most in what follows their numbers. */
bool version_shares_numbers(const char *a, const char *b);
bool version_has_build(const char *version);
/* Its first number. */
uint64_t version_major(const char *version);
bool version_is_prerelease(const char *version);
/* Whether it says "rc", "dev" or the like, and not just anything after a dash. */
bool version_names_stage(const char *version);
/* Whether `version` is on the release branch of `other`: 1.2.x for 1.2.8, and 50.x for 50.1. */
bool version_shares_branch(const char *version, const char *other);
/* The wildcard for that branch: "1.2.x" for 1.2.8. */
const char *version_branch(struct arena *arena, const char *version);
/* "1.2" for 1.2.x or 1.2.*; NULL for what is no wildcard. */
const char *version_wildcard_stem(struct arena *arena, const char *text);
/* Whether it is as short as 1.2, which in a sentence can mean every 1.2.x. */
bool version_may_name_series(const char *version);
/* The commit id that ends a label (v1.2_458ca91, v1.2-3-g458ca91, a Go pseudo-version), or NULL. */
const char *version_commit(struct arena *arena, const char *text);
