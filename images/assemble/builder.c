#include "images/assemble/builder.h"

#include "base/draft.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/parallel.h"
#include "images/assemble/inventory.h"
#include "images/assemble/recipe.h"
#include "images/assemble/sbom.h"
#include "images/inputs/decode.h"
#include "ledger/entry.h"
#include "ledger/pending.h"
#include "pins/lock/locked_files.h"

/* One making of the image. */
struct making {
	const struct lab *lab;
	const struct order *order;
	struct stack stack;
	struct input_context input_context;
	struct buf inventory;
	struct pending output;
	struct digest digest;
	uint64_t entries;
};

static void making_free(struct making *making)
{
	pending_discard(&making->output);
	buf_free(&making->inventory);
	stack_free(&making->stack);
}

static int add_named(struct making *making, const struct strs *words, const char *dir,
		     struct inputs *inputs, struct err *err)
{
	making->input_context.dir = dir;
	VEC_EACH(word, words) {
		if (inputs_add(&making->input_context, *word, inputs, err) < 0)
			return -1;
	}
	return 0;
}

static int add_recipe_inputs(struct making *making, const struct lock *lock, struct inputs *inputs,
			     struct err *err)
{
	AUTO(locked_files_free) struct locked_files locked = { 0 };
	struct arena *arena = &making->stack.arena;
	const struct recipe *recipe = lock->set->recipes.at;
	struct artifacts packages = { 0 };

	making->input_context.needs_commit_ids = true;
	if (add_named(making, &recipe->from, lock->set->dir, inputs, err) < 0)
		return err_wrap(err, "%s", node_place(arena, node_get(recipe->node, "from")));
	making->input_context.needs_commit_ids = false;
	if (lock->inputs.len > 0 &&
	    (locked_files_fetch(&locked, lock, making->lab, NULL, err) < 0 ||
	     locked_files_get(arena, &locked, lock->inputs.at->input->name, &packages, err) < 0))
		return -1;
	inputs_add_stored(arena, making->lab, &packages, inputs);
	return recipe->merged_usr ? recipe_merge_usr(&making->stack, err) : 0;
}

static int merge(struct making *making, struct err *err)
{
	const struct order *order = making->order;
	struct inputs inputs = { 0 };
	const char *found;

	making->input_context =
		(struct input_context){ &making->stack.arena, making->lab,
					.platform = order->platform ? order->platform
								    : DEFAULT_PLATFORM };
	if ((order->lock && add_recipe_inputs(making, order->lock, &inputs, err) < 0) ||
	    add_named(making, &order->inputs, ".", &inputs, err) < 0 ||
	    stack_add(&making->stack, &making->input_context, &inputs, err) < 0)
		return -1;
	found = making->input_context.config_platform;
	if (order->platform && found && !text_after(found, order->platform) &&
	    !text_after(order->platform, found))
		return err_set(err, ERR_INPUT,
			       "the input image is for %s, not %s; change --platform", found,
			       order->platform);
	if (order->lock && recipe_finish(&making->stack, order->lock->set->recipes.at, err) < 0)
		return -1;
	return stack_finish(&making->stack, err);
}

static int make(struct making *making, struct err *err)
{
	const struct order *order = making->order;
	struct image image = { .epoch = order->epoch,
			       .size = order->size,
			       .tag = order->tag,
			       .threads = making->stack.threads ? making->stack.threads
								: parallel_processors() };

	if (pending_open(&making->output, making->lab, order->output, order->format->is_directory,
			 order->replaces, err) < 0 ||
	    merge(making, err) < 0)
		return -1;
	image.listing = tree_list(&making->stack.tree);
	image.config = making->input_context.config;
	image.platform = making->input_context.config_platform
				 ? making->input_context.config_platform
				 : making->input_context.platform;
	making->entries = image.listing.len;
	for (size_t i = 0; order->has_epoch && i < image.listing.len; i++)
		trim_mtime(image.listing.at[i].inode, INT64_MIN, order->epoch);
	if (format_trim(order->format, &image.listing, err) < 0)
		return -1;
	inventory_write(&image.listing, &making->inventory, &image.contents);
	if (order->format->write(&image, making->output.temporary, err) < 0)
		return err_wrap(err, "%s", order->output);
	making->digest = image.contents;
	if (order->format == &format_dir)
		return 0;
	return pending_flush(&making->output, order->format == &format_oci ? "index.json" : NULL,
			     &making->digest, err);
}

static int check(const struct making *first, struct err *err)
{
	AUTO(making_free) struct making second = { first->lab, first->order, { .threads = 1 } };

	if (make(&second, err) < 0)
		return -1;
	if (!digest_equal(&first->digest, &second.digest))
		return err_set(err, ERR_DIFFERS,
			       "two builds differ: %s, then %s; an input may be changing",
			       first->digest.hex, second.digest.hex);
	log_step(first->lab->settings, "check",
		 "a second build, with no cache and one thread, gave the same bytes");
	return 0;
}

static struct rows list_inputs(struct arena *arena, const struct stack *stack)
{
	struct rows rows = { 0 };

	strs_add_all(arena, &rows.columns, WORDS("name", "sha256", "skipped_scripts"));
	VEC_EACH(ref, &stack->layers) {
		struct value *cells = rows_add(arena, &rows);

		cells[0] = value_text(text_printable(arena, ref->layer->name));
		cells[1] = value_text(arena_strdup(arena, digest_or_null(&ref->layer->digest)));
		cells[2] = value_text(arena_strdup(arena, ref->layer->scripts));
		if (ref->layer->loss)
			log_warning("%s: left out %s", ref->layer->name, ref->layer->loss);
	}
	VEC_EACH(link, &stack->tree.replaced_links)
		log_warning("%s; a recipe with 'merged_usr: true' would keep it", *link);
	return rows;
}

static int record(const struct making *making, const struct built *built, struct err *err)
{
	const struct order *order = making->order;
	struct artifact inventory = { .kind = "inventory", .name = path_base(making->output.path) };
	AUTO(entry_abandon) struct entry entry = { 0 };

	if (store_put(making->lab, making->inventory.data, making->inventory.len, &inventory, err) <
		    0 ||
	    entry_begin(&entry, making->lab, "image", err) < 0 ||
	    entry_add_artifact(&entry, &inventory, err) < 0 ||
	    entry_add(&entry, err, "image.add", value_text(built->digest.hex),
		      value_text(order->format->name), value_text(inventory.name),
		      value_integer((int64_t)built->entries), value_text(inventory.digest.hex),
		      value_text(order->lock ? order->lock->pinset.hex : NULL),
		      value_maybe(order->has_epoch, order->epoch)) < 0)
		return -1;
	VEC_EACH(row, &built->inputs) {
		if (entry_add(&entry, err, "image.add_input",
			      value_integer(row - built->inputs.at + 1), row->cell[0], row->cell[1],
			      row->cell[2]) < 0)
			return -1;
	}
	return entry_seal(&entry, err);
}

static int write_sbom(struct making *making, const struct draft *draft, struct err *err)
{
	AUTO(buf_free) struct buf text = { 0 };

	if (sbom_write(&making->stack, path_base(making->output.path), &making->digest, &text,
		       err) < 0)
		return -1;
	return file_write_all(draft->fd, text.data, text.len, err) < 0
		       ? err_wrap(err, "%s", draft->path)
		       : 0;
}

int builder_build(struct arena *arena, const struct lab *lab, const struct order *order,
		  struct built *built, struct err *err)
{
	AUTO(making_free)
	struct making making = { lab, order, { .uses_cache = true, .threads = order->threads } };
	AUTO(draft_discard) struct draft sbom = { 0 };

	if (order->sbom && draft_open(&sbom, order->sbom, err) < 0)
		return err_blame_input(err);
	if (make(&making, err) < 0 || (order->checks && check(&making, err) < 0))
		return -1;
	*built = (struct built){ making.digest, making.output.size, making.entries,
				 list_inputs(arena, &making.stack) };
	if ((order->sbom && write_sbom(&making, &sbom, err) < 0) ||
	    record(&making, built, err) < 0 || pending_publish(&making.output, err) < 0)
		return -1;
	return order->sbom ? draft_publish(&sbom, err) : 0;
}

/* Reads the inventory of the latest build that gave `digest`, if there is one. */
static int recall(const struct lab *lab, const struct digest *digest, struct buf *inventory,
		  struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct artifact found;
	bool is_known;

	if (ledger_recall(lab, "image.of_digest", PARAMS(value_text(digest->hex)), &found,
			  &is_known, err) < 0)
		return -1;
	if (!is_known || store_verify(lab, &found.digest, err) < 0)
		return 0;
	return file_read(store_path(&arena, lab, &found.digest), NULL, inventory, err);
}

int builder_inventory(const struct lab *lab, const char *words, const char *platform,
		      struct buf *inventory, struct err *err)
{
	AUTO(making_free)
	struct making making = { lab,
				 &(struct order){ .inputs = { &words, 1 }, .platform = platform },
				 { .is_listed = true } };
	struct arena *arena = &making.stack.arena;
	struct listing listing;
	struct digest digest;

	if (file_exists(path_join(arena, words, "oci-layout")))
		words = arena_printf(arena, "oci:%s", words);
	if ((file_is_regular(words) ? digest_file(words, &digest, err) == 0
				    : digest_parse(words, &digest)) &&
	    recall(lab, &digest, inventory, err) < 0)
		return -1;
	if (inventory->len > 0)
		return 0;
	if (merge(&making, err) < 0)
		return file_is_regular(words) && !decode_is_archive(words)
			       ? err_hint(err, "a cpio, ext4 or squashfs image can be listed only "
					       "in the lab that built it")
			       : -1;
	listing = tree_list(&making.stack.tree);
	inventory_write(&listing, &making.inventory, &digest);
	/* If this lab built it, its record knows the suppliers. */
	if (interrupt_check(err) < 0 || recall(lab, &digest, inventory, err) < 0)
		return -1;
	if (inventory->len == 0)
		buf_add(inventory, making.inventory.data, making.inventory.len);
	return 0;
}
