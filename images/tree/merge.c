/* Laying a layer over a tree. docs/images.md has the rules. */
#include <limits.h>
#include <linux/limits.h>
#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "images/tree/acl.h"
#include "images/tree/usrmerge.h"

enum {
	LARGEST_MAJOR = 0xfff,
	LARGEST_MINOR = 0xfffff,
};

struct removal {
	struct place *dir;
	const char *name; /* NULL for all that it holds */
	bool is_through_link;
};

struct merging {
	struct arena arena;
	struct tree *tree;
	struct layer *layer;
	struct map listed; /* the paths that the layer has entries for, if it has whiteouts too */
	struct map hidden; /* what its hard links named before its whiteouts acted */
	VEC(struct removal) removals;
};

static void merging_free(struct merging *merging)
{
	arena_free(&merging->arena);
}

int tree_clean_path(const char *path, char clean[PATH_MAX], struct err *err)
{
	size_t len = 0;

	for (size_t size; *path; path += size + (path[size] == '/')) {
		size = strcspn(path, "/");
		if (size == 2 && memcmp(path, "..", 2) == 0) {
			const char *slash = memrchr(clean, '/', len);

			if (len == 0)
				return err_set(err, ERR_INPUT, "it leads out of the image");
			len = slash ? (size_t)(slash - clean) : 0;
		} else if (size > NAME_MAX || len + size + 2 > PATH_MAX) {
			return err_set(err, ERR_INPUT, "the name is longer than Linux allows");
		} else if (size > 1 || (size == 1 && *path != '.')) {
			if (len > 0)
				clean[len++] = '/';
			memcpy(clean + len, path, size);
			len += size;
		}
	}
	clean[len] = '\0';
	return 0;
}

/* Also true below such a name, where aufs kept its own files. */
static bool is_whiteout(const struct layer *layer, const char *path)
{
	return layer->rules == RULES_OCI &&
	       (text_after(path, WHITEOUT) || strstr(path, "/" WHITEOUT));
}

/* dpkg keeps a link to a directory, such as /lib to /usr/lib, where a package has a directory. OCI
 * does not. */
static bool keeps_link(const struct merging *merging, const char *path)
{
	return (merging->layer->rules == RULES_DPKG || merging->tree->keeps_directory_links) &&
	       tree_directory(merging->tree, path);
}

/* A whiteout must not reach through a lower link that its own layer replaces. */
static bool is_below_replaced_link(struct merging *merging, char *path)
{
	bool found = false;

	for (char *slash = path; !found && (slash = strchr(slash, '/')); *slash++ = '/') {
		const struct member *member;
		const struct place *place;

		*slash = '\0';
		place = tree_find(merging->tree, path);
		member = map_get(&merging->listed, path);
		found = place && S_ISLNK(place->inode->mode) && member &&
			!(S_ISDIR(member->inode.mode) && keeps_link(merging, path));
	}
	return found;
}

static int plan_removal(struct merging *merging, const struct member *member, struct err *err)
{
	struct arena *arena = &merging->arena;
	struct tree *tree = merging->tree;
	struct removal removal;
	char path[PATH_MAX];
	const char *name;

	if (tree_clean_path(member->path, path, err) < 0)
		return -1;
	name = text_after(path_base(path), WHITEOUT);
	if (!name || is_below_replaced_link(merging, path) ||
	    usrmerge_takes_whiteout(tree, path_join(arena, path_dir(arena, path), name)))
		return 0;
	removal = (struct removal){
		tree_parent(tree, path, false),
		strcmp(path_base(path), OPAQUE) == 0 ? NULL : arena_strdup(&tree->arena, name),
		tree_crosses_link(tree, path),
	};
	if (removal.dir)
		*VEC_PUSH(arena, &merging->removals) = removal;
	return 0;
}

static void note_entry(struct merging *merging, struct member *member)
{
	const struct place *place;
	char path[PATH_MAX];
	struct err later;

	if (tree_clean_path(member->path, path, &later) == 0)
		map_put(&merging->arena, &merging->listed, arena_strdup(&merging->arena, path),
			member);
	if (member->link && tree_clean_path(member->link, path, &later) == 0 &&
	    (place = tree_find(merging->tree, path)))
		map_put(&merging->arena, &merging->hidden, member->link, place->inode);
}

/* Whiteouts act on the layers below alone, so all of them come first, wherever they stand. */
static int apply_whiteouts(struct merging *merging, struct err *err)
{
	struct layer *layer = merging->layer;
	bool any = false;

	VEC_EACH(member, &layer->members)
		any |= is_whiteout(layer, member->path);
	if (!any)
		return 0;
	VEC_EACH(member, &layer->members)
		note_entry(merging, member);
	VEC_EACH(member, &layer->members) {
		if (is_whiteout(layer, member->path) && plan_removal(merging, member, err) < 0)
			return err_wrap(err, "%s: %.300s", layer->name, member->path);
	}
	VEC_EACH(removal, &merging->removals) {
		if (removal->name)
			map_put(&merging->tree->arena, &removal->dir->children, removal->name,
				NULL);
		else if (removal->is_through_link && merging->tree->keeps_directory_links)
			usrmerge_clear(merging->tree, removal->dir);
		else
			removal->dir->children = (struct map){ 0 };
	}
	return 0;
}

static int check_inode(const struct inode *inode, struct err *err)
{
	if (S_ISLNK(inode->mode) &&
	    (!inode->target || !inode->target[0] || strlen(inode->target) >= PATH_MAX))
		return err_set(err, ERR_INPUT,
			       "it is a symbolic link whose target is empty or too long");
	VEC_EACH(xattr, &inode->xattrs) {
		const char *dot = strchr(xattr->name, '.');

		if ((dot && !dot[1]) || strlen(xattr->name) > XATTR_NAME_MAX ||
		    xattr->size > XATTR_SIZE_MAX ||
		    (acl_is_named(xattr->name) && !acl_is_valid(xattr)))
			return err_set(err, ERR_INPUT, "Linux does not allow its attribute %.100s",
				       xattr->name);
	}
	if (inode->major > LARGEST_MAJOR || inode->minor > LARGEST_MINOR)
		return err_set(err, ERR_INPUT, "its device number is larger than Linux allows");
	if (S_ISSOCK(inode->mode) || !(inode->mode & S_IFMT))
		return err_set(err, ERR_INPUT, "it is of a type that no image can hold");
	return 0;
}

static struct inode *inode_for(const struct merging *merging, struct member *member,
			       struct err *err)
{
	const struct place *place;
	struct inode *inode;
	char path[PATH_MAX];

	if (!member->link)
		return check_inode(&member->inode, err) < 0 ? NULL : &member->inode;
	if (tree_clean_path(member->link, path, err) < 0)
		return NULL;
	if (!(place = tree_find(merging->tree, path)))
		place = map_get(&merging->tree->left_out, path);
	inode = place ? place->inode : map_get(&merging->hidden, member->link);
	if (inode && !S_ISDIR(inode->mode))
		return inode;
	err_fill(err, ERR_INPUT, "it is a hard link to %s, which is no file in the image",
		 member->link);
	return NULL;
}

static int apply_member(const struct merging *merging, struct member *member, struct err *err)
{
	struct inode *inode = inode_for(merging, member, err);
	struct tree *tree = merging->tree;
	struct place *dir, *place;
	char path[PATH_MAX];

	if (!inode || tree_clean_path(member->path, path, err) < 0)
		return -1;
	if (!(dir = tree_parent(tree, path, true)))
		return err_set(err, ERR_INPUT, "what should hold it is not a directory");
	if (!path[0] && !S_ISDIR(inode->mode))
		return err_set(err, ERR_INPUT, "the root of an image must be a directory");
	place = path[0] ? map_get(&dir->children, path_base(path)) : dir;
	if (place && S_ISDIR(inode->mode) && S_ISLNK(place->inode->mode)) {
		if (keeps_link(merging, path))
			return 0;
		if (tree_directory(tree, path))
			strs_add(&tree->arena, &tree->replaced_links,
				 arena_printf(&tree->arena,
					      "%s replaces the link %s with a directory",
					      merging->layer->name, path));
	}
	if (place && S_ISDIR(inode->mode) && S_ISDIR(place->inode->mode)) {
		place->inode = inode;
		place->supplier = merging->layer->name;
	} else {
		usrmerge_place(tree, merging->layer, dir, path, inode);
	}
	return limit_check(tree->most_places, tree->places, err);
}

int tree_apply(struct tree *tree, struct layer *layer, struct err *err)
{
	AUTO(merging_free) struct merging merging = { .tree = tree, .layer = layer };

	if (apply_whiteouts(&merging, err) < 0)
		return -1;
	VEC_EACH(member, &layer->members) {
		if (!is_whiteout(layer, member->path) && apply_member(&merging, member, err) < 0)
			return err_wrap(err, "%s: %.300s", layer->name, member->path);
		if (interrupt_check(err) < 0)
			return -1;
	}
	return 0;
}
