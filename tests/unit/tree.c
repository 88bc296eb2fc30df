/* Merging layers. */
#include "tests/unit/unit.h"

#include "images/tree/entry_count.h"
#include "images/tree/usrmerge.h"

/* Entries are "dir/", "file", "link>target" and "hard=target". */
static struct layer *layer_of(struct fixture *f, enum layer_rules rules, const char *words)
{
	struct layer *layer = ARENA_NEW(&f->arena, struct layer);
	struct strs entries = text_split(&f->arena, words, " ");

	*layer = (struct layer){ .name = arena_strdup(&f->arena, "layer"), .rules = rules };
	VEC_EACH(entry, &entries) {
		struct member *member = VEC_PUSH(&f->arena, &layer->members);
		const char *soft = strchr(*entry, '>'), *hard = strchr(*entry, '=');

		member->path = arena_copy(&f->arena, *entry, strcspn(*entry, ">="));
		member->link = hard ? hard + 1 : NULL;
		member->inode.target = soft ? soft + 1 : NULL;
		member->inode.mode = soft			   ? S_IFLNK
				     : text_ends_with(*entry, "/") ? S_IFDIR
								   : S_IFREG;
	}
	return layer;
}

/* Returns the tree in the words of layer_of, or else the error. */
static const char *merge(struct fixture *f, enum layer_rules rules, bool merges_usr,
			 const char *const layers[])
{
	AUTO(tree_free) struct tree tree = { .keeps_directory_links = merges_usr };
	struct strs words = { 0 };
	struct listing listing;

	for (; *layers; layers++) {
		if (tree_apply(&tree, layer_of(f, rules, *layers), &f->err) < 0)
			return f->err.text;
	}
	if (usrmerge_finish(&tree, &f->err) < 0)
		return f->err.text;
	listing = tree_list(&tree);
	for (size_t i = 1; i < listing.len; i++) {
		const struct item *item = &listing.at[i];
		const struct inode *inode = item->inode;

		strs_add(&f->arena, &words,
			 item_is_hard_link(item)
				 ? arena_printf(&f->arena, "%s=%s", item->path, inode->first_path)
			 : inode->target
				 ? arena_printf(&f->arena, "%s>%s", item->path, inode->target)
				 : arena_printf(&f->arena, "%s%s", item->path,
						S_ISDIR(inode->mode) ? "/" : ""));
	}
	return strs_join(&f->arena, &words, " ");
}

#define LAYERS(...) merge(f, RULES_OCI, false, WORDS(__VA_ARGS__))
#define PACKAGES(...) merge(f, RULES_DPKG, false, WORDS(__VA_ARGS__))
#define MERGED(...) merge(f, RULES_OCI, true, WORDS("usr/bin/ bin>usr/bin", __VA_ARGS__))
#define USR "bin>usr/bin usr/ usr/bin/"

TEST(spellings_of_a_path_agree_and_parents_are_implied)
{
	assert_string_equal(LAYERS("./b/x /b//x a/../b/./y"), "b/ b/x b/y");
}

TEST(links_resolve_inside_the_image)
{
	assert_string_equal(LAYERS("up>../../.. abs>/etc", "up/a abs/b"),
			    "a abs>/etc etc/ etc/b up>../../..");
	assert_contains(LAYERS("../escape"), "leads out of the image");
	assert_contains(LAYERS("passwd=/etc/passwd"), "no file in the image");
	assert_contains(LAYERS("loop>loop loop/x"), "not a directory");
}

TEST(replacing_one_name_keeps_the_other_links)
{
	assert_string_equal(LAYERS("a b=a c=a", "a"), "a b c=b");
}

TEST(only_a_package_keeps_a_link_to_a_directory)
{
	assert_string_equal(PACKAGES("usr/ lib>usr", "lib/ lib/z"), "lib>usr usr/ usr/z");
	assert_string_equal(LAYERS("usr/ lib>usr", "lib/ lib/z"), "lib/ lib/z usr/");
}

TEST(whiteouts_act_on_lower_layers_only)
{
	assert_string_equal(LAYERS("a/b/c ab x.wh.y", ".wh.a .wh.never"), "ab x.wh.y");
	assert_string_equal(LAYERS("d/old a", "d/new d/.wh..wh..opq a .wh.a"), "a d/ d/new");
	assert_string_equal(LAYERS("usr/libc lib>usr", "lib/.wh..wh..opq lib/"),
			    "lib/ usr/ usr/libc");
	assert_string_equal(LAYERS("a", "b=a .wh.a"), "b");
	assert_string_equal(PACKAGES("a", ".wh.a"), ".wh.a a");
}

TEST(a_file_outlives_its_link_in_any_order_and_any_layer)
{
	static const char *const pairs[][2] = {
		{ "bin/x", "usr/bin/x>/bin/x" },	  { "bin/x", "usr/bin/x>../../bin/x" },
		{ "usr/bin/x", "bin/x>/usr/bin/x" },	  { "usr/bin/x", "bin/x>../usr/bin/x" },
		{ "usr/bin/x", "bin/x>..//usr/./bin/x" },
	};

	ARRAY_EACH(pair, pairs) {
		for (size_t first = 0; first < 2; first++) {
			const char *a = (*pair)[first], *b = (*pair)[!first];

			assert_string_equal(MERGED(a, b), USR " usr/bin/x");
			assert_string_equal(MERGED(arena_printf(&f->arena, "%s %s", a, b)),
					    USR " usr/bin/x");
			assert_string_equal(PACKAGES("usr/bin/ bin>usr/bin", a, b),
					    USR " usr/bin/x");
		}
	}
	assert_string_equal(MERGED("bin/x usr/bin/x=bin/x"), USR " usr/bin/x");
	assert_string_equal(MERGED("bin/x>y usr/bin/x>/bin/x bin/y"), USR " usr/bin/x>y usr/bin/y");
}

TEST(a_chain_of_links_gives_way_where_it_hides_the_file)
{
	static const char *const entries[] = { "bin/a", "usr/bin/a>b", "usr/bin/b>/bin/a" };

	for (size_t order = 0; order < 6; order++) {
		size_t first = order / 2, second = (first + 1 + order % 2) % 3;
		const char *a = entries[first], *b = entries[second],
			   *c = entries[3 - first - second];

		assert_string_equal(MERGED(a, b, c), USR " usr/bin/a usr/bin/b>/bin/a");
		assert_string_equal(MERGED(arena_printf(&f->arena, "%s %s %s", a, b, c)),
				    USR " usr/bin/a usr/bin/b>/bin/a");
	}
}

TEST(a_directory_outlives_its_link)
{
	assert_string_equal(MERGED("bin/ bin/x usr/bin>../bin"), USR " usr/bin/x");
	assert_string_equal(MERGED("usr/bin/d>/bin/d bin/d/x"), USR " usr/bin/d/ usr/bin/d/x");
	assert_string_equal(MERGED("bin/d/ bin/d/x usr/bin/d>/bin/d"),
			    USR " usr/bin/d/ usr/bin/d/x");
	assert_string_equal(PACKAGES("lib/x lib64>lib", "lib64/ lib64/x>../lib/x"),
			    "lib/ lib/x lib64>lib");
	assert_contains(MERGED("usr>."), "/bin cannot lead into /usr");
}

TEST(only_a_loop_of_the_merges_making_is_left_out)
{
	assert_string_equal(MERGED("usr/bin/x>/bin/x"), USR);
	assert_string_equal(MERGED("usr/bin/a>b usr/bin/b>/bin/a"), USR " usr/bin/a>b");
	assert_string_equal(MERGED("usr/bin/x>x"), USR " usr/bin/x>x");
}

TEST(a_moved_link_keeps_its_aim)
{
	assert_string_equal(MERGED("bin/x>../etc/y"), USR " usr/bin/x>../../etc/y");
	assert_string_equal(MERGED("bin/x>../bin/y"), USR " usr/bin/x>../bin/y");
	assert_string_equal(MERGED("usr/share/ bin/x>../share/y"),
			    USR " usr/bin/x>../share/y usr/share/");
}

TEST(two_things_for_one_place_clash_within_a_layer)
{
	assert_contains(MERGED("bin/x usr/bin/x"), "/usr/bin/x and /bin/x differ");
	assert_contains(MERGED("usr/bin/x bin/x>y"), "/bin/x and /usr/bin/x differ");
	assert_contains(MERGED("usr/bin/x/ bin/x"), "/bin/x and /usr/bin/x differ");
	assert_contains(MERGED("bin/x", "usr/lib/ usr/bin>lib"), "/usr/bin and /bin/x differ");
	assert_string_equal(MERGED("bin/x>y usr/bin/x>/bin/y bin/y"),
			    USR " usr/bin/x>/bin/y usr/bin/y");
	assert_string_equal(MERGED("bin/x", "usr/bin/x>y"), USR " usr/bin/x>y");
	assert_string_equal(MERGED("bin/x usr/bin/x", "bin/x"), USR " usr/bin/x");
}

TEST(whiteouts_tell_bin_from_usr_bin)
{
	assert_string_equal(MERGED("bin/x", "bin/ bin/.wh.x"), USR);
	assert_string_equal(MERGED("bin/x usr/bin/x>/bin/x", "usr/bin/.wh.x"), USR " usr/bin/x");
	assert_string_equal(MERGED("bin/x usr/bin/y", "bin/ bin/.wh..wh..opq"), USR " usr/bin/y");
}

/* The model: every path of up to three names from "a" and "b", and what is there. */
enum {
	PATHS = 14
};

static const char *const paths[PATHS] = { "a", "a/a", "a/a/a", "a/a/b", "a/b", "a/b/a", "a/b/b",
					  "b", "b/a", "b/a/a", "b/a/b", "b/b", "b/b/a", "b/b/b" };

struct model {
	int inode[PATHS]; /* 0 for nothing, -1 for a directory, otherwise a file's identity */
	int files;
	unsigned seed;
};

static size_t pick(struct model *model, size_t count)
{
	return (size_t)rand_r(&model->seed) % count;
}

static bool is_below(size_t inner, size_t outer)
{
	return inner != outer && text_after(paths[inner], paths[outer]);
}

static void clear_below(struct model *model, size_t path)
{
	for (size_t i = 0; i < PATHS; i++)
		model->inode[i] = is_below(i, path) ? 0 : model->inode[i];
}

static const char *random_whiteout(struct fixture *f, struct model *model)
{
	size_t path = pick(model, PATHS);

	clear_below(model, path);
	if (pick(model, 2))
		return arena_printf(&f->arena, "%s/.wh..wh..opq", paths[path]);
	model->inode[path] = 0;
	return arena_printf(&f->arena, "%s/.wh.%s", path_dir(&f->arena, paths[path]),
			    path_base(paths[path]));
}

/* NULL if it would lie below a file. */
static const char *random_entry(struct fixture *f, struct model *model)
{
	size_t path = pick(model, PATHS), other = pick(model, PATHS);
	int linked = pick(model, 2) ? model->inode[other] : 0;

	for (size_t i = 0; i < PATHS; i++) {
		if (is_below(path, i) && model->inode[i] > 0)
			return NULL;
	}
	for (size_t i = 0; i < PATHS; i++)
		model->inode[i] = is_below(path, i) ? -1 : model->inode[i];
	if (pick(model, 3) == 0) {
		model->inode[path] = -1;
		return arena_printf(&f->arena, "%s/", paths[path]);
	}
	clear_below(model, path);
	model->inode[path] = linked > 0 ? linked : ++model->files;
	return linked > 0 ? arena_printf(&f->arena, "%s=%s", paths[path], paths[other])
			  : paths[path];
}

/* The model takes whiteouts first; the layer lists them last. */
static const char *random_layer(struct fixture *f, struct model *model)
{
	struct strs whiteouts = { 0 }, words = { 0 };

	for (size_t n = pick(model, 3); n > 0; n--)
		strs_add(&f->arena, &whiteouts, random_whiteout(f, model));
	for (size_t n = pick(model, 9); n > 0; n--)
		strs_add_all(&f->arena, &words, WORDS(random_entry(f, model)));
	strs_add_all(&f->arena, &words, whiteouts.at);
	return strs_join(&f->arena, &words, " ");
}

static const char *expected(struct fixture *f, const struct model *model)
{
	struct strs words = { 0 };

	for (size_t i = 0; i < PATHS; i++) {
		size_t first = 0;

		while (model->inode[first] != model->inode[i])
			first++;
		if (model->inode[i] < 0)
			strs_add(&f->arena, &words, arena_printf(&f->arena, "%s/", paths[i]));
		else if (model->inode[i] > 0)
			strs_add(&f->arena, &words,
				 first == i ? paths[i]
					    : arena_printf(&f->arena, "%s=%s", paths[i],
							   paths[first]));
	}
	return strs_join(&f->arena, &words, " ");
}

TEST(random_stacks_agree_with_a_model)
{
	for (unsigned seed = 1; seed <= 3000; seed++) {
		struct model model = { .seed = seed };
		struct strs layers = { 0 };

		while (layers.len <= seed % 5)
			strs_add(&f->arena, &layers, random_layer(f, &model));
		if (strcmp(merge(f, RULES_OCI, false, layers.at), expected(f, &model)) != 0)
			give_up(strs_join(&f->arena, &layers, " | "), expected(f, &model));
	}
}

TEST(the_entry_count_is_what_the_tree_makes)
{
	for (unsigned seed = 1; seed <= 3000; seed++) {
		AUTO(entry_count_free) struct entry_count entry_count = { 0 };
		AUTO(tree_free) struct tree tree = { 0 };
		struct model model = { .seed = seed };
		uint64_t directories = 0; /* it does not see one that replaces a file */

		for (unsigned i = 0; i < seed % 30; i++) {
			struct layer *layer = layer_of(f, RULES_OCI, random_entry(f, &model));

			assert_int_equal(tree_apply(&tree, layer, &f->err), 0);
			VEC_EACH(member, &layer->members) {
				assert_int_equal(entry_count_add(&entry_count, member, &f->err), 0);
				directories += S_ISDIR(member->inode.mode);
			}
		}
		assert_in_range(tree.places, entry_count.paths, entry_count.paths + directories);
	}
}

int main(void)
{
	return RUN(CASE(whiteouts_act_on_lower_layers_only), CASE(random_stacks_agree_with_a_model),
		   CASE(spellings_of_a_path_agree_and_parents_are_implied),
		   CASE(links_resolve_inside_the_image),
		   CASE(replacing_one_name_keeps_the_other_links),
		   CASE(only_a_package_keeps_a_link_to_a_directory),
		   CASE(a_file_outlives_its_link_in_any_order_and_any_layer),
		   CASE(a_chain_of_links_gives_way_where_it_hides_the_file),
		   CASE(a_directory_outlives_its_link),
		   CASE(only_a_loop_of_the_merges_making_is_left_out),
		   CASE(a_moved_link_keeps_its_aim),
		   CASE(two_things_for_one_place_clash_within_a_layer),
		   CASE(whiteouts_tell_bin_from_usr_bin),
		   CASE(the_entry_count_is_what_the_tree_makes));
}
