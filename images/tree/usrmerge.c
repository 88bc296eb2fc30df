#include "images/tree/usrmerge.h"

#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/log.h"

/* A link, or an entry that took the place of another path's. It is judged in the whole tree. */
struct pending_entry {
	const char *path; /* as its layer spelt it */
	struct place *place, *replaced;
};

static bool is_merge_link(const char *path, const struct inode *inode)
{
	char target[PATH_MAX];
	struct err ignored;

	return S_ISLNK(inode->mode) && !strchr(path, '/') &&
	       tree_clean_path(inode->target, target, &ignored) == 0 &&
	       text_equal(text_after(target, "usr/"), path);
}

static const char *top_of(struct arena *arena, const char *path)
{
	return arena_copy(arena, path, strcspn(path, "/"));
}

/*
 * A link that climbs out of /bin has one more step to climb from /usr/bin. It stays as it is if it
 * gets to the same place, as ../lib does, or can only have been meant for /usr, as ../share.
 */
static struct inode *keep_aim(struct tree *tree, const char *path, struct inode *link)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *top = top_of(&arena, path), *target;
	const struct place *first = tree_find(tree, top), *at_root, *in_usr;
	char aim[PATH_MAX];
	struct inode *copy;
	struct err ignored;

	if (link->target[0] == '/' || !first || !first->is_merge_link ||
	    tree_clean_path(path_join(&arena, path_dir(&arena, path), link->target), aim,
			    &ignored) < 0)
		return link;
	top = top_of(&arena, aim);
	at_root = tree_directory(tree, top);
	in_usr = tree_directory(tree, path_join(&arena, "usr", top));
	if (in_usr && (!at_root || at_root == in_usr))
		return link;
	target = arena_printf(&arena, "../%s", aim);
	for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
		target = arena_printf(&arena, "../%s", target);
	copy = memcpy(ARENA_NEW(&tree->arena, struct inode), link, sizeof *link);
	copy->target = arena_strdup(&tree->arena, target);
	return copy;
}

/* Gives the entry's name to `place`, which may be NULL. */
static void put(struct tree *tree, const struct pending_entry *pending_entry, struct place *place)
{
	map_put(&tree->arena, &pending_entry->place->parent->children,
		path_base(pending_entry->path), place);
}

static void leave_out(struct tree *tree, const struct pending_entry *pending_entry)
{
	put(tree, pending_entry, pending_entry->replaced);
	map_put(&tree->arena, &tree->left_out, pending_entry->path, pending_entry->place);
}

static bool is_directory(const struct place *place)
{
	return place && S_ISDIR(place->inode->mode);
}

static bool came_by_other_path(const struct pending_entry *pending_entry)
{
	return pending_entry->replaced &&
	       !text_equal(pending_entry->replaced->alias, pending_entry->place->alias);
}

void usrmerge_place(struct tree *tree, const struct layer *layer, struct place *dir,
		    const char *path, struct inode *inode)
{
	bool is_link = S_ISLNK(inode->mode), is_alias = tree_crosses_link(tree, path);
	struct pending_entry pending_entry = { .replaced =
						       map_get(&dir->children, path_base(path)) };
	enum loop loop;

	pending_entry.place = tree_place(tree, dir, path_base(path),
					 is_link && is_alias ? keep_aim(tree, path, inode) : inode);
	pending_entry.place->supplier = layer->name;
	pending_entry.place->alias = is_alias ? arena_strdup(&tree->arena, path) : NULL;
	pending_entry.place->is_merge_link = is_merge_link(path, inode);
	if (!is_link && !came_by_other_path(&pending_entry) &&
	    !is_directory(pending_entry.replaced))
		return;
	pending_entry.path = arena_strdup(&tree->arena, path);
	*VEC_PUSH(&tree->arena, &tree->pending_entries) = pending_entry;
	/* Which link of a chain should give way is known only later, but a directory cannot wait.
	 */
	loop = tree_loop(tree, pending_entry.place);
	if (!pending_entry.place->is_merge_link &&
	    (loop == LOOP_DIRECT || (loop == LOOP_CHAIN && is_directory(pending_entry.replaced))))
		leave_out(tree, &pending_entry);
}

bool usrmerge_takes_whiteout(struct tree *tree, const char *path)
{
	const struct place *link = map_get(&tree->left_out, path), *there = tree_find(tree, path);

	if (link)
		map_put(&tree->arena, &tree->left_out, arena_strdup(&tree->arena, path), NULL);
	return link && there && !text_equal(there->alias, link->alias);
}

void usrmerge_clear(struct tree *tree, struct place *dir)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs names = map_keys(&arena, &dir->children);

	VEC_EACH(name, &names) {
		struct place *child = map_get(&dir->children, *name);

		usrmerge_clear(tree, child);
		if ((child->alias || !child->supplier) &&
		    map_keys(&arena, &child->children).len == 0)
			map_put(&tree->arena, &dir->children, *name, NULL);
	}
}

static bool is_in_tree(struct tree *tree, const struct pending_entry *pending_entry)
{
	return tree_find(tree, pending_entry->path) == pending_entry->place;
}

static int undo_loop(struct tree *tree, const struct pending_entry *pending_entry, struct err *err)
{
	if (is_in_tree(tree, pending_entry) && tree_loop(tree, pending_entry->place) != LOOP_NONE) {
		if (pending_entry->place->is_merge_link)
			return err_set(err, ERR_INPUT,
				       "/%s cannot lead into /usr, since /usr/%s leads back to it; "
				       "build these inputs without merged_usr",
				       pending_entry->path, pending_entry->path);
		leave_out(tree, pending_entry);
	}
	return interrupt_check(err);
}

/* The first thing in a directory that came through a link, or NULL. */
static const struct place *first_alias(const struct place *dir)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs names = map_keys(&arena, &dir->children);

	VEC_EACH(name, &names) {
		const struct place *child = map_get(&dir->children, *name);

		if (child->alias)
			return child;
	}
	return NULL;
}

/* The path without links of a place that is in the tree. */
static const char *path_of(struct arena *arena, const struct place *place)
{
	struct strs names = map_keys(arena, &place->parent->children);

	VEC_EACH(name, &names) {
		if (map_get(&place->parent->children, *name) == place)
			return path_join(arena, path_of(arena, place->parent), *name);
	}
	return ".";
}

static bool are_alike(const struct inode *a, const struct inode *b)
{
	return a == b || (a && b && a->sha256 && text_equal(a->sha256, b->sha256) &&
			  a->mode == b->mode && a->uid == b->uid && a->gid == b->gid);
}

/* Whether what was replaced led to the same bytes, or only to its successor. */
static bool loses_nothing(struct tree *tree, const struct pending_entry *pending_entry)
{
	const struct inode *now = tree_follow(tree, pending_entry->path), *before;
	const char *target = pending_entry->place->inode->target;
	enum loop loop;

	put(tree, pending_entry, pending_entry->replaced);
	before = tree_follow(tree, pending_entry->path);
	loop = tree_loop(tree, pending_entry->replaced);
	put(tree, pending_entry, pending_entry->place);
	return loop != LOOP_NONE || (now && are_alike(now, before)) ||
	       (target && text_equal(target, pending_entry->replaced->inode->target));
}

/* An upper layer may replace a file, by either path. Within one layer neither has the last word. */
static int check_clash(struct tree *tree, const struct pending_entry *pending_entry,
		       struct err *err)
{
	const struct place *place = pending_entry->place, *replaced = pending_entry->replaced,
			   *lost = NULL;
	const char *path = pending_entry->path;

	if (!replaced || !is_in_tree(tree, pending_entry))
		return 0;
	if (came_by_other_path(pending_entry) && replaced->supplier == place->supplier)
		lost = loses_nothing(tree, pending_entry) ? NULL : replaced;
	else if (text_after(path, "usr/") && replaced->depth == 2)
		lost = first_alias(replaced);
	if (!lost)
		return 0;
	return err_set(err, ERR_INPUT,
		       "%s: /%.300s and /%.300s differ, and a merged /usr has one place for both; "
		       "remove one from the input, or put the right one in a layer above",
		       place->supplier, path,
		       lost->alias ? lost->alias : path_of(&tree->arena, place));
}

int usrmerge_finish(struct tree *tree, struct err *err)
{
	/* First the links that hide another path's file. What comes back has its own turn later. */
	for (size_t i = tree->pending_entries.len; i-- > 0;) {
		if (came_by_other_path(&tree->pending_entries.at[i]) &&
		    undo_loop(tree, &tree->pending_entries.at[i], err) < 0)
			return -1;
	}
	for (size_t i = tree->pending_entries.len; i-- > 0;) {
		if (undo_loop(tree, &tree->pending_entries.at[i], err) < 0)
			return -1;
	}
	VEC_EACH(pending_entry, &tree->pending_entries) {
		if (tree->keeps_directory_links && check_clash(tree, pending_entry, err) < 0)
			return -1;
		if (map_get(&tree->left_out, pending_entry->path) == pending_entry->place &&
		    !pending_entry->replaced && !tree_find(tree, pending_entry->path))
			log_warning("%s: left out the link /%s, which has only itself to lead to",
				    pending_entry->place->supplier, pending_entry->path);
	}
	return 0;
}
