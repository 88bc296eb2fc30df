/* pinlab image build, ls and diff */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/home.h"
#include "base/log.h"
#include "images/assemble/builder.h"
#include "images/assemble/inventory.h"
#include "images/inputs/input.h"
#include "orchestrator/cli/command.h"
#include "orchestrator/report/table.h"

static const char *value_or(const struct call *call, const char *option, const char *otherwise)
{
	return call_value(call, option) ? call_value(call, option) : otherwise;
}

static int read_numbers(const struct call *call, struct order *order, struct err *err)
{
	const char *epoch = getenv("SOURCE_DATE_EPOCH"), *size = call_value(call, "size"),
		   *threads = call_value(call, "threads");
	uint64_t number = 0;

	order->has_epoch = epoch && epoch[0];
	if (order->has_epoch && (!text_to_count(epoch, &number) || number > UINT32_MAX))
		return err_set(err, ERR_INPUT,
			       "SOURCE_DATE_EPOCH must be seconds since 1970, not '%s'", epoch);
	order->epoch = (int64_t)number;
	if (size && (order->format != &format_ext4 || !limit_parse(size, UNIT_BYTES, &order->size)))
		return err_set(err, ERR_INPUT, "--size is for ext4, and takes a size such as 512M");
	if (threads && (!text_to_count(threads, &number) || number == 0 || number > 256))
		return err_set(err, ERR_INPUT, "--threads takes a number from 1 to 256");
	order->threads = threads ? number : 0;
	return 0;
}

static int read_order(struct call *call, struct order *order, struct err *err)
{
	*order = (struct order){
		.output = call_value(call, "output"),
		.inputs = call->operands,
		.sbom = call_value(call, "sbom"),
		.platform = call_value(call, "platform"),
		.tag = value_or(call, "tag", "latest"),
		.replaces = call_has(call, "force"),
		.checks = call_has(call, "check"),
	};
	if (!order->output || !call_value(call, "format"))
		return err_set(err, ERR_INPUT,
			       "image build needs --format and -o, as in: pinlab %s",
			       call->command->examples[0]);
	if (order->inputs.len == 0 && !call_value(call, "recipe"))
		return err_set(err, ERR_INPUT, "image build needs an INPUT or --recipe FILE");
	if (order->platform && !strchr(order->platform, '/'))
		return err_set(err, ERR_INPUT,
			       "--platform takes OS/ARCHITECTURE, as in " DEFAULT_PLATFORM);
	return (order->format = format_named(call_value(call, "format"), err))
		       ? read_numbers(call, order, err)
		       : -1;
}

static void print_built(struct call *call, const struct order *order, const struct built *built)
{
	struct strs skipped = { 0 };

	VEC_EACH(row, &built->inputs) {
		const char *name = row->cell[0].text, *scripts = row->cell[2].text;

		if (scripts)
			strs_add(&call->arena, &skipped,
				 arena_printf(&call->arena, "%.*s (%s)", (int)strcspn(name, "_"),
					      name, scripts));
	}
	if (skipped.len > 0)
		log_step(&call->settings, "skipped", "maintainer scripts of %s",
			 strs_join(&call->arena, &skipped, ", "));
	log_step(&call->settings, "build", "%llu entries from %zu input%s",
		 (unsigned long long)built->entries, built->inputs.len,
		 text_plural(built->inputs.len));
	if (call_has(call, "json"))
		call_print_json(
			call,
			json_pack("{ss ss so so sI so}", "sha256", built->digest.hex, "format",
				  order->format->name, "output", json_text(order->output), "size",
				  built->size ? json_integer((json_int_t)built->size) : json_null(),
				  "entries", (json_int_t)built->entries, "inputs",
				  table_json(&built->inputs)));
	else
		buf_printf(&call->out, "%s  %s\n", built->digest.hex,
			   text_printable(&call->arena, order->output));
}

static void note_inputs(struct call *call, const struct strs *inputs, const char *dir)
{
	VEC_EACH(words, inputs) {
		const char *path = input_locate(&call->arena, &call->settings, dir, *words).path;

		if (path)
			strs_add(&call->arena, &call->outputs.inputs, path);
	}
}

static int load_recipe(struct call *call, struct set *set, const char *path, struct err *err)
{
	struct arena *arena = &call->arena;
	struct strs *inputs = &call->outputs.inputs;

	if (set_load_recipe(set, path, &call->settings, err) < 0)
		return -1;
	strs_add(arena, inputs, path);
	strs_add(arena, inputs,
		 path_join(arena, set->dir, arena_printf(arena, "%s.lock.json", set->name)));
	VEC_EACH(source, &set->inputs) {
		if (source->suite.keyring)
			strs_add(arena, inputs,
				 home_locate(arena, set->dir, source->suite.keyring));
	}
	note_inputs(call, &set->recipes.at->from, set->dir);
	return 0;
}

/* A lab below an input is left out of the image, but one that is the input cannot be. */
static int check_lab_is_no_input(const struct call *call, struct err *err)
{
	VEC_EACH(input, &call->outputs.inputs) {
		if (path_is_in(*input, call->lab.dir) && path_is_in(call->lab.dir, *input))
			return err_set(err, ERR_INPUT,
				       "the input %s is the lab, which holds a private key; choose "
				       "another directory with --lab",
				       *input);
	}
	return 0;
}

static int build(struct call *call, struct err *err)
{
	const char *recipe = call_value(call, "recipe");
	AUTO(set_free) struct set set = { 0 };
	AUTO(lock_free) struct lock lock = { 0 };
	struct order order;
	struct built built;

	if (read_order(call, &order, err) < 0 ||
	    (recipe && load_recipe(call, &set, recipe, err) < 0))
		return -1;
	note_inputs(call, &order.inputs, ".");
	call->outputs.replaces_directories = order.format->is_directory && order.replaces;
	if (call_open_lab(call, LAB_WRITE, err) < 0 || check_lab_is_no_input(call, err) < 0 ||
	    (recipe && lock_obtain(&lock, &set, &call->lab,
				   &(struct lock_update){ call_has(call, "update") }, err) < 0))
		return -1;
	order.lock = recipe ? &lock : NULL;
	if (builder_build(&call->arena, &call->lab, &order, &built, err) < 0)
		return -1;
	print_built(call, &order, &built);
	return 0;
}

/* To look at an image changes no lab, unless it has to be fetched into one. */
static int open_lab_to_list(struct call *call, struct err *err)
{
	bool fetches = false;

	VEC_EACH(words, &call->operands)
		fetches |= input_locate(&call->arena, &call->settings, ".", *words).is_fetched;
	return call_open_lab(call, fetches ? LAB_WRITE : LAB_CONSULT, err);
}

static int read_inventory(struct call *call, const char *image, struct rows *rows, struct err *err)
{
	AUTO(buf_free) struct buf inventory = { 0 };

	if (builder_inventory(&call->lab, image, call_value(call, "platform"), &inventory, err) < 0)
		return -1;
	*rows = inventory_rows(&call->arena, buf_text(&inventory));
	return 0;
}

/* For a reader, the columns that `ls -l` has. */
static struct rows abridge(struct arena *arena, const struct rows *full)
{
	struct rows rows = { 0 };

	strs_add_all(arena, &rows.columns, WORDS("type", "mode", "owner", "size", "input", "path"));
	VEC_EACH(row, full) {
		struct value *cells = rows_add(arena, &rows);

		for (size_t i = 0; i < rows.columns.len; i++)
			cells[i] = *rows_cell(full, row, rows.columns.at[i]);
		if (text_equal(cells[0].text, "l"))
			cells[5] = value_text(arena_printf(arena, "%s -> %s", cells[5].text,
							   rows_text(full, row, "content")));
	}
	return rows;
}

static int list(struct call *call, struct err *err)
{
	struct rows rows;

	if (open_lab_to_list(call, err) < 0 ||
	    read_inventory(call, call->operands.at[0], &rows, err) < 0)
		return -1;
	if (!call_has(call, "json") && !call_has(call, "csv"))
		rows = abridge(&call->arena, &rows);
	call_print_rows(call, &rows);
	return 0;
}

static int diff(struct call *call, struct err *err)
{
	struct rows a, b, changes;

	if (open_lab_to_list(call, err) < 0 ||
	    read_inventory(call, call->operands.at[0], &a, err) < 0 ||
	    read_inventory(call, call->operands.at[1], &b, err) < 0)
		return -1;
	changes = inventory_diff(&call->arena, &a, &b);
	if (changes.len > 0 || call_has(call, "json") || call_has(call, "csv"))
		call_print_rows(call, &changes);
	return changes.len ? err_set(err, ERR_DIFFERS, "the images differ in %zu path%s",
				     changes.len, text_plural(changes.len))
			   : 0;
}

#define PLATFORM                                                                   \
	{                                                                          \
		"platform", OPTION_VALUE, "OS/ARCH",                               \
			"which image of an index; " DEFAULT_PLATFORM " by default" \
	}

static const struct option build_options[] = {
	{ "format", OPTION_VALUE, "FORMAT", "tar, cpio, ext4, squashfs, oci or dir" },
	{ "output", OPTION_VALUE, "PATH", "where to write the image", 'o', .is_output = true },
	{ "recipe", OPTION_VALUE, "FILE", "build what this recipe says, below any INPUT" },
	{ "update", OPTION_FLAG, NULL, "resolve the recipe's packages anew" },
	{ "sbom", OPTION_VALUE, "FILE", "also write a CycloneDX bill of materials",
	  .is_output = true },
	{ "check", OPTION_FLAG, NULL, "build twice, and exit 1 if the bytes differ" },
	{ "size", OPTION_VALUE, "SIZE", "ext4: this large, not just large enough" },
	{ "tag", OPTION_VALUE, "NAME", "oci: the image's tag; 'latest' by default" },
	{ "force", OPTION_FLAG, NULL, "oci and dir: replace a directory that is not empty" },
	{ "threads", OPTION_VALUE, "N", "how many to use" },
	PLATFORM,
	{ 0 },
};

const struct command command_image_build = {
	.name = "image build",
	.operands = "[INPUT]...",
	.most = SIZE_MAX,
	.summary = "build an image from packages, layers, images or a recipe",
	.description =
		"Merges the inputs, lowest first, and writes the same bytes every time. It needs "
		"no root.\n"
		"An INPUT is a .deb, a tar layer, a saved image, a directory, oci:DIR[:TAG],\n"
		"docker://HOST/NAME@sha256:HEX, git:REPOSITORY#COMMIT or URL#sha256=HEX.\n"
		"No date in the image is later than SOURCE_DATE_EPOCH, if that is set.",
	.options = build_options,
	.examples = WORDS(
		"image build --format ext4 -o root.img base.tar extra.deb overlay/",
		"image build --format tar -o flat.tar oci:layout:latest",
		"image build --format oci -o python --recipe python.yaml --sbom python.cdx.json"),
	.run = build,
};

static const struct option read_options[] = {
	{ "csv", OPTION_FLAG, NULL, "print a header and rows as CSV" },
	PLATFORM,
	{ 0 },
};

const struct command command_image_ls = {
	.name = "image ls",
	.operands = "IMAGE",
	.least = 1,
	.most = 1,
	.summary = "list an image's files, and which input supplied each",
	.description =
		"IMAGE is one that this lab built, or its hash, or anything that can be an input.\n"
		"--json and --csv add dates, hashes, attributes and hard links.",
	.options = read_options,
	.examples = WORDS("image ls root.img", "image ls oci:layout:latest --json"),
	.run = list,
};

const struct command command_image_diff = {
	.name = "image diff",
	.operands = "A B",
	.least = 2,
	.most = 2,
	.summary = "compare two images path by path",
	.description = "Lists what was added, removed or changed from A to B, and exits 1 if "
		       "anything was.\n"
		       "Each is an IMAGE as for 'image ls'; their formats may differ.",
	.options = read_options,
	.examples = WORDS("image diff old.img new.img", "image diff flat.tar oci:layout --json"),
	.run = diff,
};
