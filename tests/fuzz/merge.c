/*
 * The layer merge. A line is an entry: "d PATH", "f PATH", "s PATH TARGET" or "h PATH OTHER"; or
 * the end of a layer, whose first byte chooses its rules, and whether /usr is merged.
 */
#include "tests/fuzz/fuzz.h"

#include "images/tree/entry_count.h"
#include "images/tree/usrmerge.h"

enum {
	MOST_LAYERS = 6
};

static bool add_member(struct layer *layer, const struct strs *words)
{
	const char *kinds = "dfsh", *kind = strchr(kinds, words->at[0][0]);
	const mode_t types[] = { S_IFDIR, S_IFREG, S_IFLNK, S_IFREG };
	struct inode *inode;

	if (!kind || words->len < (kind < kinds + 2 ? 2U : 3U))
		return false;
	inode = layer_add(layer, words->at[1], types[kind - kinds] | 0755);
	if (*kind == 's')
		inode->target = words->at[2];
	if (*kind == 'h')
		layer->members.at[layer->members.len - 1].link = words->at[2];
	return true;
}

static void check(struct arena *arena, struct tree *tree, bool is_settled)
{
	struct listing listing = tree_list(tree);

	VEC_EACH(item, &listing) {
		const char *path = arena_printf(arena, "/%s/", item->path);

		MUST(S_ISDIR(listing.at[item->parent].inode->mode));
		MUST(item == listing.at ||
		     !(strstr(path, "/../") || strstr(path, "/./") || strstr(path, "//")));
		MUST(item == listing.at || tree_find(tree, item->path)->inode == item->inode);
		MUST(!is_settled || item == listing.at ||
		     tree_loop(tree, tree_find(tree, item->path)) == LOOP_NONE);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs lines = text_split(&arena, arena_copy(&arena, data, size), "\n");
	struct layer layers[MOST_LAYERS] = { 0 }, *layer = layers;
	struct tree tree = { 0 };
	AUTO(entry_count_free) struct entry_count entry_count = { 0 };
	struct err err;

	VEC_EACH(line, &lines) {
		struct strs words = text_split(&arena, *line, " ");

		if (words.len == 0 || add_member(layer, &words))
			continue;
		layer->name = "a layer";
		layer->rules = (enum layer_rules)((unsigned char)**line % 3);
		tree.keeps_directory_links |= **line == 'm';
		VEC_EACH(member, &layer->members)
			MUST(entry_count_add(&entry_count, member, &err) == 0);
		if (tree_apply(&tree, layer, &err) < 0 || ++layer == layers + MOST_LAYERS)
			break;
	}
	check(&arena, &tree, usrmerge_finish(&tree, &err) == 0);
	tree_free(&tree);
	ARRAY_EACH(each, layers)
		layer_free(each);
	return 0;
}
