#include "images/assemble/recipe.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "images/assemble/dpkg.h"

int recipe_merge_usr(struct stack *stack, struct err *err)
{
	static const char *const merged[] = { "bin", "lib", "lib64", "sbin" };
	struct layer *layer = stack_new_layer(stack, "merged_usr");

	ARRAY_EACH(name, merged) {
		const char *target = path_join(&layer->arena, "usr", *name);

		layer_add(layer, target, S_IFDIR | 0755);
		layer_add(layer, *name, S_IFLNK | 0777)->target = target;
	}
	stack->tree.keeps_directory_links = true;
	return stack_apply(stack, layer, err);
}

/* Where the pattern's directory is plain, it may lead through links, as /lib does. */
static bool remove_through_links(struct tree *tree, const char *pattern)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const struct place *dir = tree_parent(tree, pattern, false);
	struct strs names = dir ? map_keys(&arena, &dir->children) : (struct strs){ 0 };
	bool any = false;

	VEC_EACH(name, &names) {
		if (fnmatch(path_base(pattern), *name, 0) == 0) {
			tree_remove(tree, path_join(&arena, path_dir(&arena, pattern), *name));
			any = true;
		}
	}
	return any;
}

static void remove_matches(struct tree *tree, const struct recipe *recipe)
{
	struct listing listing = recipe->remove.len ? tree_list(tree) : (struct listing){ 0 };

	VEC_EACH(given, &recipe->remove) {
		AUTO(arena_free) struct arena arena = { 0 };
		struct strs parts = text_split(&arena, *given, "/");
		const char *pattern = strs_join(&arena, &parts, "/");
		const struct place *top = parts.len > 1 ? tree_find(tree, parts.at[0]) : NULL;
		bool any = remove_through_links(tree, pattern);

		if (top && top->is_merge_link)
			pattern = path_join(&arena, "usr", pattern);
		VEC_EACH(item, &listing) {
			if (fnmatch(pattern, item->path, FNM_PATHNAME) == 0) {
				tree_remove(tree, item->path);
				any = true;
			}
		}
		if (!any)
			log_warning("%s: '%s' matches nothing",
				    node_place(&arena, node_get(recipe->node, "remove")), *given);
	}
}

static int declare_ca_bundle(struct tree *tree, const struct recipe *recipe, struct layer *layer,
			     struct err *err)
{
	AUTO(buf_free) struct buf bundle = { 0 };
	struct listing listing = tree_list(tree);

	VEC_EACH(item, &listing) {
		if (fnmatch("usr/*share/ca-certificates/*.crt", item->path, 0) != 0)
			continue;
		if (tree_read(tree, item->path, &bundle, err) < 0)
			return -1;
		buf_puts(&bundle,
			 bundle.len == 0 || bundle.data[bundle.len - 1] == '\n' ? "" : "\n");
	}
	if (bundle.len == 0)
		return node_fail(node_get(recipe->node, "ca_bundle"), err,
				 "the image has no certificates; add the package ca-certificates");
	layer_add_file(layer, "etc/ssl/certs/ca-certificates.crt", 0644, bundle.data, bundle.len);
	return 0;
}

/* The image's own file, or else base-passwd's master copy, or else root alone. */
static int read_accounts(struct tree *tree, const char *name, const char *only_root,
			 struct buf *text, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };

	if (tree_read(tree, path_join(&arena, "etc", name), text, err) < 0 ||
	    (text->len == 0 &&
	     tree_read(tree, arena_printf(&arena, "usr/share/base-passwd/%s.master", name), text,
		       err) < 0))
		return -1;
	buf_puts(text, text->len == 0 ? only_root : text->data[text->len - 1] == '\n' ? "" : "\n");
	return 0;
}

/* Whether some line of an account file has `value` as its field number `index`. */
static bool has_account(const struct buf *text, size_t index, const char *value)
{
	AUTO(arena_free) struct arena arena = { 0 };
	char *rest = arena_strdup(&arena, buf_text(text)), *line;

	while ((line = strsep(&rest, "\n"))) {
		for (size_t i = 0; i < index; i++)
			strsep(&line, ":");
		if (text_equal(strsep(&line, ":"), value))
			return true;
	}
	return false;
}

static int declare_users(struct tree *tree, const struct recipe *recipe, struct layer *layer,
			 struct err *err)
{
	AUTO(buf_free) struct buf passwd = { 0 };
	AUTO(buf_free) struct buf group = { 0 };

	if (read_accounts(tree, "passwd", "root:*:0:0:root:/root:/bin/sh\n", &passwd, err) < 0 ||
	    read_accounts(tree, "group", "root:*:0:\n", &group, err) < 0)
		return -1;
	VEC_EACH(user, &recipe->users) {
		if (has_account(&passwd, 0, user->name) && user->uid == 0 &&
		    strcmp(user->name, "root") == 0)
			continue;
		if (has_account(&passwd, 0, user->name))
			return node_fail(user->node, err,
					 "the image has this user already; remove it here");
		buf_printf(&passwd, "%s:*:%u:%u::%s:%s\n", user->name, user->uid, user->gid,
			   user->home, user->shell);
		if (!has_account(&group, 2, arena_printf(&layer->arena, "%u", user->gid)))
			buf_printf(&group, "%s:*:%u:\n", user->name, user->gid);
		if (!tree_find(tree, user->home)) {
			struct inode *home = layer_add(layer, user->home, S_IFDIR | 0755);

			home->uid = user->uid;
			home->gid = user->gid;
		}
	}
	layer_add_file(layer, "etc/passwd", 0644, passwd.data, passwd.len);
	layer_add_file(layer, "etc/group", 0644, group.data, group.len);
	return 0;
}

static void declare_entry(const struct declared *entry, struct layer *layer)
{
	struct inode *inode = S_ISREG(entry->mode)
				      ? layer_add_file(layer, entry->path, entry->mode, entry->text,
						       strlen(entry->text))
				      : layer_add(layer, entry->path, entry->mode);

	inode->uid = entry->uid;
	inode->gid = entry->gid;
	inode->target = S_ISLNK(entry->mode) ? entry->text : NULL;
}

int recipe_finish(struct stack *stack, const struct recipe *recipe, struct err *err)
{
	struct layer *layer = stack_new_layer(stack, "recipe");

	if ((recipe->ca_bundle && declare_ca_bundle(&stack->tree, recipe, layer, err) < 0) ||
	    (recipe->dpkg_status && dpkg_declare(stack, layer, err) < 0) ||
	    (recipe->users.len > 0 && declare_users(&stack->tree, recipe, layer, err) < 0))
		return -1;
	remove_matches(&stack->tree, recipe);
	VEC_EACH(entry, &recipe->entries)
		declare_entry(entry, layer);
	return layer->members.len > 0 ? stack_apply(stack, layer, err) : 0;
}
