/* Ancestry. Each commit is read once, after which a question is one pass over an array. */
#include "base/interrupt.h"
#include "pins/git/history.h"
#include "pins/git/internal.h"

struct vertex {
	struct commit_id id;
	VEC(struct vertex_ref) parents;
	size_t index;	    /* in the lineage */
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
		if (!top->is_listed) {
			top->index = repo->lineage.len;
			VEC_PUSH(&repo->arena, &repo->lineage)->vertex = top;
		}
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

/* What repo_relate() works out for a commit of the lineage. */
struct kin {
	struct stretches descendants, ancestors;
	bool wants_depth;
	uint64_t depth; /* 0 until it is known */
	size_t count;	/* the last call of count_beyond() that reached it */
	bool is_shared; /* in that call */
};

/* The ancestors of `top` that `base`, which may be NULL, lacks. Each is its own ancestor. */
static uint64_t count_beyond(const struct repo *repo, struct kin kin[], const struct vertex *top,
			     const struct vertex *base)
{
	size_t call = top->index + 1, pending = 1;
	uint64_t found = 0;

	kin[top->index].count = call;
	kin[top->index].is_shared = false;
	if (base) {
		kin[base->index].count = call;
		kin[base->index].is_shared = true;
	}
	for (size_t i = top->index; pending > 0; i--) {
		if (kin[i].count != call)
			continue;
		found += !kin[i].is_shared;
		pending -= !kin[i].is_shared;
		VEC_EACH(ref, &repo->lineage.at[i].vertex->parents) {
			struct kin *parent = &kin[ref->vertex->index];
			bool is_new = parent->count != call;

			pending -= !is_new && !parent->is_shared;
			parent->is_shared = kin[i].is_shared || (!is_new && parent->is_shared);
			parent->count = call;
			pending += !parent->is_shared;
		}
	}
	return found;
}

/* It counts on from the nearest first parent whose depth is known. */
static uint64_t find_depth(const struct repo *repo, struct kin kin[], const struct vertex *vertex)
{
	const struct vertex *base = vertex;

	while (base && kin[base->index].depth == 0)
		base = base->parents.len > 0 ? base->parents.at->vertex : NULL;
	return count_beyond(repo, kin, vertex, base) + (base ? kin[base->index].depth : 0);
}

static void pass_to_parents(const struct repo *repo, struct arena *arena, struct kin kin[])
{
	for (size_t i = repo->lineage.len; i-- > 0;) {
		VEC_EACH(ref, &repo->lineage.at[i].vertex->parents) {
			struct stretches *set = &kin[ref->vertex->index].descendants;

			*set = stretches_union(arena, *set, kin[i].descendants);
		}
	}
}

static void pass_to_children(const struct repo *repo, struct arena *arena, struct kin kin[])
{
	for (size_t i = 0; i < repo->lineage.len; i++) {
		const struct vertex *vertex = repo->lineage.at[i].vertex;

		VEC_EACH(ref, &vertex->parents)
			kin[i].ancestors = stretches_union(arena, kin[i].ancestors,
							   kin[ref->vertex->index].ancestors);
		if (kin[i].wants_depth)
			kin[i].depth = find_depth(repo, kin, vertex);
	}
}

int repo_relate(struct repo *repo, struct arena *arena, const struct commit_id others[], size_t len,
		struct kinship kinships[], size_t count, struct err *err)
{
	AUTO(arena_free) struct arena scratch = { 0 };
	struct kin *kin;

	if (count == 0)
		return 0;
	for (size_t i = 0; i < len; i++) {
		if (load(repo, &others[i], err) < 0)
			return -1;
	}
	for (size_t i = 0; i < count; i++) {
		if (kinships[i].wants_ancestors && load(repo, &kinships[i].commit, err) < 0)
			return -1;
	}
	kin = arena_alloc(&scratch, repo->lineage.len * sizeof *kin);
	for (size_t i = 0; i < len; i++) {
		struct kin *own = &kin[vertex_of(repo, &others[i])->index];

		own->ancestors = stretches_with(arena, own->ancestors, (struct stretch){ i, i });
		own->descendants = own->ancestors;
	}
	for (size_t i = 0; i < count; i++) {
		if (kinships[i].wants_ancestors)
			kin[vertex_of(repo, &kinships[i].commit)->index].wants_depth = true;
	}
	pass_to_parents(repo, arena, kin);
	pass_to_children(repo, arena, kin);
	for (struct kinship *asked = kinships; asked < kinships + count; asked++) {
		const struct vertex *vertex = vertex_of(repo, &asked->commit);

		if (vertex->is_listed)
			asked->descendants = kin[vertex->index].descendants;
		if (asked->wants_ancestors) {
			asked->ancestors = kin[vertex->index].ancestors;
			asked->depth = kin[vertex->index].depth;
		}
	}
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
