/* An engine's releases, and where the commits that its advisories name are among them. */
#include "pins/history/derive.h"

#include <string.h>

#include "pins/version.h"

/* Notes the tags that have moved or gone, and at the locked tip drops those that are new. */
static void compare_tags(struct deriver *deriver, const struct upstream *before,
			 enum vantage vantage, struct tags *tags)
{
	struct arena *arena = deriver->arena;
	struct map by_name = { 0 };
	struct tags kept = { 0 };

	VEC_EACH(tag, tags)
		map_put(arena, &by_name, tag->name, tag);
	VEC_EACH(release, &before->releases) {
		const struct tag *then = &release->tag, *now = map_get(&by_name, then->name);

		if (now)
			*VEC_PUSH(arena, &kept) = *now;
		if (!now || strcmp(now->commit.hex, then->commit.hex) != 0)
			strs_add(arena, &deriver->surprises,
				 arena_printf(arena, "the tag %s of %s %s %.12s%s%.12s", then->name,
					      before->engine->name,
					      now ? "has moved from" : "is gone; it was at",
					      then->commit.hex, now ? " to " : "",
					      now ? now->commit.hex : ""));
	}
	if (vantage == AT_LOCKED_TIP)
		*tags = kept;
}

/* Some projects write 8_5_0 in a tag for 8.5.0. */
static const char *with_dots(struct arena *arena, const char *version)
{
	return version[strspn(version, "0123456789_")] ? version
						       : text_replace(arena, version, "_", ".");
}

static const char *prefix_of(struct arena *arena, const char *tag)
{
	return arena_copy(arena, tag, strcspn(tag, "0123456789"));
}

static int choose_releases(struct arena *arena, const struct tags *tags, struct upstream *upstream,
			   struct err *err)
{
	const struct engine *engine = upstream->engine;
	struct strs prefixes = { 0 };
	struct tags others = { 0 };

	VEC_EACH(tag, tags) {
		struct match match;
		const char *version;

		if (pattern_search(arena, engine->releases, tag->name, strlen(tag->name), 0, &match,
				   err) < 0)
			return -1;
		version = match_group(&match, "version", NULL);
		if (version && version_in(version)) {
			*VEC_PUSH(arena, &upstream->releases) =
				(struct release){ *tag, with_dots(arena, version_in(version)),
						  true };
			strs_add_unique(arena, &prefixes, prefix_of(arena, tag->name));
		} else {
			*VEC_PUSH(arena, &others) = *tag;
		}
	}
	if (upstream->releases.len == 0)
		return node_fail(node_get(engine->node, "releases"), err,
				 "the pattern matches none of the repository's %zu tags%s%s",
				 tags->len, tags->len ? ", such as " : "",
				 tags->len ? tags->at[tags->len - 1].name : "");
	VEC_EACH(tag, &others) {
		const char *version = version_in(tag->name);

		if (version && version_is_prerelease(version) &&
		    strs_has(&prefixes, prefix_of(arena, tag->name)))
			*VEC_PUSH(arena, &upstream->releases) = (struct release){ *tag, version };
	}
	upstream_sort(upstream);
	return 0;
}

static int place_landmarks(struct arena *arena, struct repo *repo, struct upstream *upstream,
			   struct err *err)
{
	const struct commit_id *releases = upstream_commits(arena, upstream);
	struct strs names = { 0 };

	VEC_EACH(record, &upstream->records)
		record_commits(arena, record, &names);
	strs_sort(&names);
	VEC_EACH(name, &names) {
		struct landmark landmark = { *name, .held_by = arena_alloc(
							    arena, upstream->releases.len) };

		if (!repo_find_commit(repo, *name, &landmark.commit))
			continue;
		if (repo_descendants(repo, &landmark.commit, releases, upstream->releases.len,
				     landmark.held_by, err) < 0)
			return -1;
		*VEC_PUSH(arena, &upstream->landmarks) = landmark;
	}
	return 0;
}

int derive_upstream(struct deriver *deriver, const struct upstream *before, enum vantage vantage,
		    struct upstream *upstream, struct err *err)
{
	const char *address = upstream->engine->git;
	struct repo *repo = deriver_repo(deriver, address, err);
	struct tags tags;

	if (!repo ||
	    deriver_tip(deriver, address, before ? &before->tip : NULL, vantage, &upstream->tip,
			err) < 0 ||
	    repo_tags(repo, deriver->arena, &tags, err) < 0)
		return err_wrap(err, "%s", node_place(deriver->arena, upstream->engine->node));
	if (before)
		compare_tags(deriver, before, vantage, &tags);
	if (choose_releases(deriver->arena, &tags, upstream, err) < 0 ||
	    fuzzing_derive(deriver,
			   before && vantage == AT_LOCKED_TIP && before->fuzzing.oss_fuzz_tip.hex[0]
				   ? &before->fuzzing.oss_fuzz_tip
				   : NULL,
			   upstream, err) < 0)
		return -1;
	return place_landmarks(deriver->arena, repo, upstream, err);
}
