/* The life of a few files along a line of commits. A folder is read only when its id has changed.
 */
#include <string.h>

#include "base/date.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "pins/git/history.h"
#include "pins/git/internal.h"

enum {
	SHORTEST_STRETCH = 500 /* commits; fewer are not worth a thread */
};

/* One name on the way to a watched path. */
struct step {
	const char *name;
	git_oid tree; /* what it was last, if a folder; otherwise zero */
	VEC(struct step) below;
	VEC(size_t) files; /* the watched paths that end here */
};

struct watcher {
	struct arena arena;
	struct repo *repo;
	struct step root;
	struct file_state *files;
	size_t count;
	bool changed;
};

static struct step *step_into(struct arena *arena, struct step *step, const char *name)
{
	VEC_EACH(known, &step->below) {
		if (strcmp(known->name, name) == 0)
			return known;
	}
	VEC_PUSH(arena, &step->below)->name = name;
	return &step->below.at[step->below.len - 1];
}

static void watch(struct watcher *watcher, struct repo *repo, const struct strs *paths)
{
	struct arena *arena = &watcher->arena;

	watcher->repo = repo;
	watcher->count = paths->len;
	watcher->files = arena_alloc(arena, paths->len * sizeof *watcher->files);
	for (size_t i = 0; i < paths->len; i++) {
		struct strs names = text_split(arena, paths->at[i], "/");
		struct step *step = &watcher->root;

		VEC_EACH(name, &names)
			step = step_into(arena, step, *name);
		*VEC_PUSH(arena, &step->files) = i;
	}
}

static void note_file(struct watcher *watcher, const struct step *step, const git_tree_entry *entry)
{
	git_object_t type = entry ? git_tree_entry_type(entry) : GIT_OBJECT_INVALID;
	struct file_state state = { FILE_ABSENT };

	if (type == GIT_OBJECT_BLOB || type == GIT_OBJECT_COMMIT) {
		state.kind = type == GIT_OBJECT_BLOB ? FILE_BLOB : FILE_SUBMODULE;
		memcpy(state.id, git_tree_entry_id(entry)->id, sizeof state.id);
	}
	VEC_EACH(index, &step->files) {
		watcher->changed |= !file_state_equal(&watcher->files[*index], &state);
		watcher->files[*index] = state;
	}
}

/* Brings all below `step` up to date with the folder `id`, which is zero if there is none. */
static int update(struct watcher *watcher, struct step *step, const git_oid *id, struct err *err)
{
	static const git_oid none;
	AUTO(release_tree) git_tree *tree = NULL;

	if (step->below.len == 0 || git_oid_equal(&step->tree, id))
		return 0;
	if (!git_oid_is_zero(id) && git_tree_lookup(&tree, watcher->repo->git, id) < 0)
		return repo_lacks(watcher->repo, "a folder", id, err);
	step->tree = *id;
	VEC_EACH(next, &step->below) {
		const git_tree_entry *entry = tree ? git_tree_entry_byname(tree, next->name) : NULL;
		bool is_folder = entry && git_tree_entry_type(entry) == GIT_OBJECT_TREE;

		note_file(watcher, next, entry);
		if (update(watcher, next, is_folder ? git_tree_entry_id(entry) : &none, err) < 0)
			return -1;
	}
	return 0;
}

/* A commit on the line, newest first. */
struct station {
	git_oid id, tree;
	int64_t date;
	const struct file_state *files;
};

/* The line is cut into as many stretches as there are processors, each with a watcher. */
struct tracing {
	const struct map *turns;
	size_t most; /* commits */
	struct arena arena;
	VEC(struct station) line;
	VEC(struct watcher) watchers;
};

static void tracing_free(struct tracing *tracing)
{
	VEC_EACH(watcher, &tracing->watchers)
		arena_free(&watcher->arena);
	arena_free(&tracing->arena);
}

static git_oid parent_to_follow(const struct map *turns, const git_commit *commit)
{
	for (unsigned i = 1; turns && i < git_commit_parentcount(commit); i++) {
		if (text_equal(map_get(turns, commit_id_of(git_commit_id(commit)).hex),
			       commit_id_of(git_commit_parent_id(commit, i)).hex))
			return *git_commit_parent_id(commit, i);
	}
	return *git_commit_parent_id(commit, 0);
}

static int list_line(struct tracing *tracing, struct repo *repo, git_oid id, struct err *err)
{
	int64_t now = date_now(), date = INT64_MAX;

	while (tracing->line.len < tracing->most) {
		AUTO(release_commit) git_commit *commit = NULL;

		if (git_commit_lookup(&commit, repo->git, &id) < 0)
			return repo_lacks(repo, "a commit", &id, err);
		/* A date that is yet to come is wrong, and the commit is no later than its child.
		 */
		if (git_commit_time(commit) <= now || git_commit_time(commit) < date)
			date = git_commit_time(commit);
		*VEC_PUSH(&tracing->arena, &tracing->line) =
			(struct station){ id, *git_commit_tree_id(commit), date };
		if (interrupt_check(err) < 0)
			return -1;
		if (git_commit_parentcount(commit) == 0)
			break;
		id = parent_to_follow(tracing->turns, commit);
	}
	return 0;
}

static int watch_stretch(void *context, size_t index, struct err *err)
{
	const struct tracing *tracing = context;
	struct watcher *watcher = &tracing->watchers.at[index];
	size_t len = tracing->line.len, stretches = tracing->watchers.len;
	const struct file_state *files = NULL;

	for (size_t i = len * index / stretches; i < len * (index + 1) / stretches; i++) {
		watcher->changed = false;
		if (update(watcher, &watcher->root, &tracing->line.at[i].tree, err) < 0 ||
		    interrupt_check(err) < 0)
			return -1;
		if (watcher->changed || !files)
			files = (void *)arena_copy(&watcher->arena, watcher->files,
						   watcher->count * sizeof *files);
		tracing->line.at[i].files = files;
	}
	return 0;
}

static int trace(struct repo *repo, struct arena *arena, const struct commit_id *tip,
		 const struct map *turns, size_t most, const struct strs *paths,
		 struct changes *changes, struct err *err)
{
	AUTO(tracing_free) struct tracing tracing = { turns, most };
	size_t size = paths->len * sizeof(struct file_state);

	*changes = (struct changes){ 0 };
	if (list_line(&tracing, repo, oid_of(tip), err) < 0)
		return -1;
	do
		watch(VEC_PUSH(&tracing.arena, &tracing.watchers), repo, paths);
	while (tracing.watchers.len < parallel_processors() &&
	       tracing.watchers.len < tracing.line.len / SHORTEST_STRETCH);
	if (parallel_for(tracing.watchers.len, tracing.watchers.len, watch_stretch, &tracing, err) <
	    0)
		return -1;
	for (size_t i = tracing.line.len; i-- > 0;) {
		const struct station *station = &tracing.line.at[i];
		bool changed = changes->len == 0;

		for (size_t j = 0; !changed && j < paths->len; j++)
			changed = !file_state_equal(&station[0].files[j], &station[1].files[j]);
		if (changed)
			*VEC_PUSH(arena, changes) =
				(struct change){ commit_id_of(&station->id), station->date,
						 (void *)arena_copy(arena, station->files, size) };
	}
	return 0;
}

int repo_trace(struct repo *repo, struct arena *arena, const struct commit_id *tip,
	       const struct map *turns, const struct strs *paths, struct changes *changes,
	       struct err *err)
{
	return trace(repo, arena, tip, turns, SIZE_MAX, paths, changes, err);
}

int repo_look(struct repo *repo, struct arena *arena, const struct commit_id *commit,
	      const struct strs *paths, struct change *change, struct err *err)
{
	struct changes only;

	if (trace(repo, arena, commit, NULL, 1, paths, &only, err) < 0)
		return -1;
	VEC_EACH(found, &only)
		*change = *found;
	return 0;
}

int repo_read(struct repo *repo, const struct file_state *file, const char *what, struct buf *out,
	      struct err *err)
{
	AUTO(release_odb) git_odb *odb = NULL;
	AUTO(release_blob) git_blob *blob = NULL;
	git_object_t type;
	size_t size;
	git_oid id;

	if (file->on_disk)
		return file_read(file->on_disk, &repo->settings->limits[LIMIT_SEARCH_SIZE], out,
				 err);
	git_oid_fromraw(&id, file->id);
	if (git_repository_odb(&odb, repo->git) < 0 ||
	    git_odb_read_header(&size, &type, odb, &id) < 0)
		return repo_lacks(repo, what, &id, err);
	if (limit_check(&repo->settings->limits[LIMIT_SEARCH_SIZE], size, err) < 0)
		return err_wrap(err, "%s", what);
	if (git_blob_lookup(&blob, repo->git, &id) < 0)
		return repo_lacks(repo, what, &id, err);
	buf_add(out, git_blob_rawcontent(blob), size);
	return 0;
}

bool file_state_equal(const struct file_state *a, const struct file_state *b)
{
	return a->kind == b->kind && memcmp(a->id, b->id, sizeof a->id) == 0;
}

struct commit_id file_state_commit(const struct file_state *file)
{
	git_oid id;

	git_oid_fromraw(&id, file->id);
	return commit_id_of(&id);
}
