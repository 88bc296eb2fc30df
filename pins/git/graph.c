/* Ancestry. Each commit is read once, after which a question is one pass over an array. */
#include "base/interrupt.h"
#include "pins/git/history.h"
#include "pins/git/internal.h"

struct vertex {
	struct commit_id id;
	VEC(struct vertex_ref) parents;
	size_t next_parent; /* while it is being loaded */
	bool is_read, is_listed, mark;
};

static struct vertex *vertex_of(struct repo *repo, const struct commit_id *id)
{
	struct vertex *vertex = map_get(&repo->vertices, id->hex);

	if (!vertex) {
		vertex = ARENA_NEW(&repo->arena, struct vertex);
		vertex->id = *id;
		map_put(&repo->arena, &repo->vertices, vertex->id.hex, vertex);
	}
	return vertex;
}

static int read_parents(struct repo *repo, struct vertex *vertex, struct err *err)
{
	AUTO(release_commit) git_commit *commit = NULL;
	git_oid id = oid_of(&vertex->id);

	if (git_commit_lookup(&commit, repo->git, &id) < 0)
		return repo_lacks(repo, "a commit", &id, err);
	for (unsigned i = 0; i < git_commit_parentcount(commit); i++) {
		struct commit_id parent = commit_id_of(git_commit_parent_id(commit, i));

		VEC_PUSH(&repo->arena, &vertex->parents)->vertex = vertex_of(repo, &parent);
	}
	vertex->is_read = true;
	return interrupt_check(err);
}

/* Appends a commit and its ancestors to the repository's list, every parent before its children. */
static int load(struct repo *repo, const struct commit_id *id, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	VEC(struct vertex_ref) stack = { 0 };

	VEC_PUSH(&arena, &stack)->vertex = vertex_of(repo, id);
	while (stack.len > 0) {
		struct vertex *top = stack.at[stack.len - 1].vertex;

		if (!top->is_read && read_parents(repo, top, err) < 0)
			return -1;
		if (top->next_parent < top->parents.len) {
			*VEC_PUSH(&arena, &stack) = top->parents.at[top->next_parent++];
			continue;
		}
		if (!top->is_listed)
			VEC_PUSH(&repo->arena, &repo->lineage)->vertex = top;
		top->is_listed = true;
		stack.len--;
	}
	return 0;
}

static void mark_only(struct repo *repo, const struct commit_id *commit)
{
	const struct vertex *chosen = map_get(&repo->vertices, commit->hex);

	VEC_EACH(ref, &repo->lineage)
		ref->vertex->mark = ref->vertex == chosen;
}

static void read_marks(const struct repo *repo, const struct commit_id others[], size_t len,
		       bool marks[])
{
	for (size_t i = 0; i < len; i++) {
		const struct vertex *vertex = map_get(&repo->vertices, others[i].hex);

		marks[i] = vertex && vertex->mark;
	}
}

int repo_ancestors(struct repo *repo, const struct commit_id *commit,
		   const struct commit_id others[], size_t len, bool marks[], size_t *count,
		   struct err *err)
{
	size_t marked = 0;

	if (load(repo, commit, err) < 0)
		return -1;
	mark_only(repo, commit);
	for (size_t i = repo->lineage.len; i-- > 0;) {
		const struct vertex *vertex = repo->lineage.at[i].vertex;

		marked += vertex->mark;
		VEC_EACH(parent, &vertex->parents)
			parent->vertex->mark |= vertex->mark;
	}
	read_marks(repo, others, len, marks);
	if (count)
		*count = marked;
	return 0;
}

int repo_descendants(struct repo *repo, const struct commit_id *commit,
		     const struct commit_id others[], size_t len, bool marks[], struct err *err)
{
	for (size_t i = 0; i < len; i++) {
		if (load(repo, &others[i], err) < 0)
			return -1;
	}
	mark_only(repo, commit);
	VEC_EACH(ref, &repo->lineage) {
		VEC_EACH(parent, &ref->vertex->parents)
			ref->vertex->mark |= parent->vertex->mark;
	}
	read_marks(repo, others, len, marks);
	return 0;
}

int repo_turn_to(struct repo *repo, struct arena *arena, const struct commit_id *tip,
		 const struct commit_id *commit, struct map *turns, struct err *err)
{
	const struct vertex *vertex = vertex_of(repo, tip);
	bool descends;

	if (repo_descendants(repo, commit, tip, 1, &descends, err) < 0)
		return -1;
	while (descends && !text_equal(vertex->id.hex, commit->hex)) {
		const struct vertex_ref *parent = vertex->parents.at;

		while (!parent->vertex->mark)
			parent++;
		map_put(arena, turns, arena_strdup(arena, vertex->id.hex),
			parent == vertex->parents.at ? NULL
						     : arena_strdup(arena, parent->vertex->id.hex));
		vertex = parent->vertex;
	}
	return 0;
}
