#include "images/tree/tree.h"

#include <limits.h>
#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"

enum {
	MOST_LINKS_FOLLOWED = 40,
	LARGEST_READ = 64 << 20,
};

/* One walk down a path. */
struct walk {
	struct tree *tree;
	bool create; /* make the directories that are missing */
	int links_followed;

	/* Where the walk starts from a link, to see whether it comes back: */
	const struct place *start;
	bool is_back, is_chain, met_alias;
};

struct place *tree_place(struct tree *tree, struct place *parent, const char *name,
			 struct inode *inode)
{
	struct place *place = ARENA_NEW(&tree->arena, struct place);

	*place = (struct place){ parent ? parent : place, inode,
				 .depth = parent ? parent->depth + 1 : 0 };
	if (parent) {
		map_put(&tree->arena, &parent->children, arena_strdup(&tree->arena, name), place);
		tree->places++;
	}
	return place;
}

static struct place *new_directory(struct tree *tree, struct place *parent, const char *name)
{
	struct inode *inode = ARENA_NEW(&tree->arena, struct inode);

	inode->mode = S_IFDIR | 0755;
	return tree_place(tree, parent, name, inode);
}

static struct place *root_of(struct tree *tree)
{
	if (!tree->root)
		tree->root = new_directory(tree, NULL, NULL);
	return tree->root;
}

static struct place *follow(struct walk *walk, const struct place *link);

/* The directory that the first `len` bytes of `path` lead to, or NULL if there is none. */
static struct place *descend(struct walk *walk, struct place *dir, const char *path, size_t len)
{
	for (const char *end = path + len; dir && path < end; path += strcspn(path, "/") + 1) {
		size_t size = strcspn(path, "/");
		char name[NAME_MAX + 1] = "";
		struct place *next;

		if (size > NAME_MAX)
			return NULL;
		memcpy(name, path, size);
		if (size == 0 || strcmp(name, ".") == 0)
			continue;
		next = strcmp(name, "..") == 0 ? dir->parent : map_get(&dir->children, name);
		if (!next && walk->create && dir->depth < PATH_MAX / 2)
			next = new_directory(walk->tree, dir, name);
		if (next && next == walk->start)
			walk->is_back = true;
		else if (next && S_ISLNK(next->inode->mode))
			next = follow(walk, next);
		dir = next && S_ISDIR(next->inode->mode) ? next : NULL;
	}
	return dir;
}

static struct place *follow(struct walk *walk, const struct place *link)
{
	const char *target = link->inode->target;
	struct place *dir;

	if (++walk->links_followed > MOST_LINKS_FOLLOWED)
		return NULL;
	dir = descend(walk, target[0] == '/' ? root_of(walk->tree) : link->parent, target,
		      strlen(target));
	walk->met_alias |= dir || link->alias || link->is_merge_link;
	walk->is_chain |= !dir && link != walk->start;
	return dir;
}

enum loop tree_loop(struct tree *tree, const struct place *place)
{
	struct walk walk = { tree, .start = place };

	if (S_ISLNK(place->inode->mode))
		follow(&walk, place);
	return !walk.is_back || !walk.met_alias ? LOOP_NONE
	       : walk.is_chain			? LOOP_CHAIN
						: LOOP_DIRECT;
}

bool tree_crosses_link(struct tree *tree, const char *path)
{
	struct walk walk = { tree };

	descend(&walk, root_of(tree), path, (size_t)(path_base(path) - path));
	return walk.links_followed > 0;
}

struct place *tree_parent(struct tree *tree, const char *path, bool create)
{
	struct walk walk = { tree, create };

	return descend(&walk, root_of(tree), path, (size_t)(path_base(path) - path));
}

struct place *tree_find(struct tree *tree, const char *path)
{
	struct place *dir = tree_parent(tree, path, false);

	return dir && *path_base(path) ? map_get(&dir->children, path_base(path)) : dir;
}

struct place *tree_directory(struct tree *tree, const char *path)
{
	struct walk walk = { tree };

	return descend(&walk, root_of(tree), path, strlen(path));
}

const struct inode *tree_follow(struct tree *tree, const char *path)
{
	AUTO(arena_free) struct arena arena = { 0 };

	for (int i = 0; i < MOST_LINKS_FOLLOWED; i++) {
		const struct place *place = tree_find(tree, path);

		if (!place || !S_ISLNK(place->inode->mode))
			return place ? place->inode : NULL;
		path = path_join(&arena, path_dir(&arena, path), place->inode->target);
	}
	return NULL;
}

int tree_read(struct tree *tree, const char *path, struct buf *out, struct err *err)
{
	const struct inode *inode = tree_follow(tree, path);

	if (!inode || !S_ISREG(inode->mode))
		return 0;
	if (inode->size > LARGEST_READ)
		return err_set(err, ERR_INPUT,
			       "the image's %s is too large to be what its name says", path);
	return content_read(inode, out, err);
}

void tree_remove(struct tree *tree, const char *path)
{
	struct place *dir = tree_parent(tree, path, false);

	if (dir)
		map_put(&tree->arena, &dir->children, arena_strdup(&tree->arena, path_base(path)),
			NULL);
}

static void list_place(struct tree *tree, const struct place *place, const char *path,
		       size_t parent, struct listing *listing)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs names = map_keys(&arena, &place->children);
	size_t index = listing->len;

	*VEC_PUSH(&tree->arena, listing) =
		(struct item){ path, place->inode, place->supplier, parent };
	place->inode->links = 0;
	for (size_t i = 0; i < names.len && !interrupt_signal(); i++)
		list_place(tree, map_get(&place->children, names.at[i]),
			   path_join(&tree->arena, path, names.at[i]), index, listing);
	listing->at[index].extent = listing->len - index;
}

struct listing tree_list(struct tree *tree)
{
	struct listing listing = { 0 };
	uint32_t count = 0;

	list_place(tree, root_of(tree), ".", 0, &listing);
	VEC_EACH(item, &listing) {
		item->inode->last_path = item->path;
		if (item->inode->links++ == 0) {
			item->inode->number = ++count;
			item->inode->first_path = item->path;
		}
	}
	return listing;
}

void tree_free(struct tree *tree)
{
	arena_free(&tree->arena);
}

bool item_is_hard_link(const struct item *item)
{
	return item->inode->first_path != item->path;
}
