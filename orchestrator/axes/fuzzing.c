/* Fuzzing: what an engine's tree and OSS-Fuzz show of it. docs/method.md gives the rules. */
#include <inttypes.h>

#include "base/date.h"
#include "orchestrator/axes/axis.h"

enum probe {
	HARNESSES,
	CI,
	OSS_FUZZ,
	DASHBOARD,
	CREDITED,
};

static const char *const probes[] = {
	"harnesses", "ci", "oss_fuzz", "dashboard", "credited", NULL
};

/* The pin's own release, or else the nearest that was out, from below if it can be. */
static const struct release *nearest_release(const struct engine_use *use)
{
	const struct upstream *upstream = use->engine->upstream;
	const struct release *nearest =
		use->version ? upstream_release(upstream, use->version) : NULL;

	if (nearest)
		return nearest;
	VEC_EACH(release, &upstream->releases) {
		if (release_is_out(release, use->lag->day) &&
		    (!nearest || !use->version ||
		     upstream->ordering->compare(release->version, use->version) <= 0))
			nearest = release;
	}
	return nearest;
}

/* Returns whether the lock has looked at a tree. */
static bool judge_tree(struct arena *arena, const struct engine_use *use, struct finding found[])
{
	const struct upstream *upstream = use->engine->upstream;
	const struct release *release = nearest_release(use);
	const struct fuzz_tree *tree;
	const char *place;

	if (!release || upstream->fuzzing.trees.len == 0)
		return false;
	tree = &upstream->fuzzing.trees.at[release - upstream->releases.at];
	place = arena_printf(arena, "%s at %s%s", upstream->engine->name, release->tag.name,
			     use->version && upstream_release(upstream, use->version)
				     ? ""
				     : ", the nearest release to the pin that the lock has");
	found[CI] = (struct finding){ .outcome = tree->ci, .reason = place };
	if (tree->files.len > 0)
		place = arena_printf(arena, "%s: %s", place, strs_join(arena, &tree->files, " "));
	found[HARNESSES] =
		(struct finding){ .outcome = tree->harnesses > 0 ? "counted" : "none",
				  .value = arena_printf(arena, "%" PRIu64, tree->harnesses),
				  .reason = place };
	return true;
}

static struct finding judge_oss_fuzz(struct arena *arena, const struct engine_use *use)
{
	const struct fuzzing *fuzzing = &use->engine->upstream->fuzzing;
	struct fuzz_listing listing = { fuzzing->oss_fuzz_tip,
					.state = fuzzing->oss_fuzz_tip.hex[0] ? "none" : NULL };

	VEC_EACH(change, &fuzzing->listings) {
		if (date_to_day(change->date) <= use->lag->day)
			listing = *change;
	}
	return (struct finding){ .outcome = listing.state,
				 .reason = arena_printf(arena, "OSS-Fuzz at commit %s",
							listing.commit.hex) };
}

/* Only a set that asks about fuzzing says anything by citing nothing. */
static struct finding judge_citation(const char *citation, bool is_asked, const char *otherwise)
{
	if (citation)
		return (struct finding){ .outcome = "cited", .reason = citation };
	return (struct finding){ .outcome = is_asked ? "none" : NULL, .reason = otherwise };
}

static void judge(struct arena *arena, const struct engine_use *use, struct findings *findings)
{
	const struct fuzz_sources *cited = &use->engine->upstream->engine->fuzzing;
	struct finding found[ARRAY_LEN(probes)] = { 0 };
	bool is_asked = judge_tree(arena, use, found);

	found[OSS_FUZZ] = judge_oss_fuzz(arena, use);
	found[DASHBOARD] = judge_citation(cited->dashboard, is_asked,
					  "the set cites no public, continuous fuzzer");
	found[CREDITED] = judge_citation(cited->credited, is_asked,
					 "the set cites no CVE that a fuzzer found");
	for (size_t i = 0; probes[i]; i++) {
		if (!found[i].outcome)
			found[i] = finding_unmeasured(
				NULL, use->engine->upstream->is_listed && i <= OSS_FUZZ
					      ? "the engine has no 'git' to read this from"
					      : "the set does not ask for this under the engine's "
						"'fuzzing'");
		found[i].probe = probes[i];
		*VEC_PUSH(arena, findings) = found[i];
	}
}

static const struct pass pass = {
	.probes = probes,
	.judge_offline = judge,
	.worst_first = WORDS("none", "unmeasured", "listed", "builds", "counted", "built", "runs",
			     "cited"),
};

const struct axis axis_fuzzing = {
	.name = "fuzzing",
	.passes = PASSES(&pass),
	.title = "Fuzzing",
	.ranking = { "harnesses in the tree", "harnesses", .more_is_better = true },
};
