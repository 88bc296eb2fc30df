#include "pins/history/fuzzing.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"

/* The entry points of cargo-fuzz, libFuzzer, Go and QEMU. */
static const char harness_pattern[] =
	"^\\s*fuzz_target!\\s*\\(|^[\\w \"]*LLVMFuzzerTestOneInput\\s*\\([^;]*$|^func "
	"Fuzz\\w*\\(|^\\s*fuzz_add_(qos_)?target\\(";
static const char runs_pattern[] =
	"^[^#\\n]*(fuzz run|-fuzz[= ]|run_fuzzers|syzkaller|-runs=|-max_total_time)";
static const char builds_pattern[] =
	"^[^#\\n]*(fuzz (build|check)|build[-_]fuzz|--enable-fuzzing|oss-fuzz)";

struct scan {
	struct arena *arena;
	struct repo *repo;
	const struct pattern *harness, *runs, *builds;
	struct map counted; /* by blob: most files are the same in most releases */
	struct fuzz_tree *tree;
};

struct tally {
	uint64_t harnesses, runs, builds;
};

static bool matches_any(const char *path, const char *const globs[])
{
	for (; *globs; globs++) {
		if (fnmatch(*globs, path, FNM_CASEFOLD) == 0)
			return true;
	}
	return false;
}

static int count(const struct pattern *pattern, const struct buf *text, uint64_t *found,
		 struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct match match = { true };

	for (*found = 0; match.found; *found += match.found) {
		if (pattern_search(&arena, pattern, buf_text(text), text->len, match.end, &match,
				   err) < 0)
			return -1;
	}
	return 0;
}

static int visit(void *context, const char *path, const struct file_state *file, struct err *err)
{
	struct scan *scan = context;
	bool is_ci = matches_any(
		path, WORDS(".github/workflows/*", ".buildkite/*", ".gitlab-ci*", ".circleci/*"));
	struct commit_id id = file_state_commit(file);
	AUTO(buf_free) struct buf text = { 0 };
	struct tally *tally;

	if (!is_ci && (!strcasestr(path, "fuzz") ||
		       !matches_any(path, WORDS("*.c", "*.cc", "*.cpp", "*.go", "*.rs")) ||
		       matches_any(path, WORDS("vendor/*", "*/vendor/*", "third_party/*"))))
		return 0;
	if (!(tally = map_get(&scan->counted, id.hex))) {
		map_put(scan->arena, &scan->counted, arena_strdup(scan->arena, id.hex),
			tally = ARENA_NEW(scan->arena, struct tally));
		if (repo_read(scan->repo, file, path, &text, err) < 0 ||
		    count(scan->harness, &text, &tally->harnesses, err) < 0 ||
		    count(scan->runs, &text, &tally->runs, err) < 0 ||
		    count(scan->builds, &text, &tally->builds, err) < 0)
			return -1;
	}
	if (is_ci ? tally->runs + tally->builds == 0 : tally->harnesses == 0)
		return 0;
	strs_add(scan->arena, &scan->tree->files, arena_strdup(scan->arena, path));
	if (!is_ci)
		scan->tree->harnesses += tally->harnesses;
	else if (!text_equal(scan->tree->ci, "runs"))
		scan->tree->ci = tally->runs ? "runs" : "builds";
	return 0;
}

static int trace_oss_fuzz(struct deriver *deriver, const struct commit_id *tip,
			  struct upstream *upstream, struct err *err)
{
	const struct fuzz_sources *sources = &upstream->engine->fuzzing;
	struct fuzzing *fuzzing = &upstream->fuzzing;
	struct repo *repo = deriver_repo(deriver, sources->oss_fuzz, err);
	const char *project = sources->project ? sources->project : upstream->engine->name,
		   *last = "none";
	struct strs paths = { 0 };
	struct changes changes;

	strs_add(deriver->arena, &paths,
		 arena_printf(deriver->arena, "projects/%s/project.yaml", project));
	strs_add(deriver->arena, &paths,
		 arena_printf(deriver->arena, "projects/%s/Dockerfile", project));
	if (tip)
		fuzzing->oss_fuzz_tip = *tip;
	if (!repo || (!tip && repo_resolve(repo, NULL, &fuzzing->oss_fuzz_tip, err) < 0) ||
	    repo_trace(repo, deriver->arena, &fuzzing->oss_fuzz_tip, NULL, &paths, &changes, err) <
		    0)
		return -1;
	VEC_EACH(change, &changes) {
		const char *state = change->files[0].kind == FILE_ABSENT   ? "none"
				    : change->files[1].kind == FILE_ABSENT ? "listed"
									   : "built";

		if (strcmp(state, last) != 0)
			*VEC_PUSH(deriver->arena, &fuzzing->listings) =
				(struct fuzz_listing){ change->commit, change->date, state };
		last = state;
	}
	return 0;
}

int fuzzing_derive(struct deriver *deriver, const struct commit_id *tip, struct upstream *upstream,
		   struct err *err)
{
	const struct engine *engine = upstream->engine;
	struct arena *arena = deriver->arena;
	struct scan scan = { arena, deriver_repo(deriver, engine->git, err),
			     engine->fuzzing.harness ? engine->fuzzing.harness
						     : pattern_compile(arena, harness_pattern, err),
			     pattern_compile(arena, runs_pattern, err),
			     pattern_compile(arena, builds_pattern, err) };

	if (!node_get(engine->node, "fuzzing") ||
	    node_get(engine->node, "fuzzing")->type == NODE_EMPTY)
		return 0;
	VEC_EACH(release, &upstream->releases) {
		scan.tree = VEC_PUSH(arena, &upstream->fuzzing.trees);
		scan.tree->ci = "none";
		if (!scan.repo ||
		    repo_each_file(scan.repo, &release->tag.commit, visit, &scan, err) < 0)
			return err_wrap(err, "%s at %s", engine->name, release->tag.name);
	}
	return engine->fuzzing.oss_fuzz ? trace_oss_fuzz(deriver, tip, upstream, err) : 0;
}
