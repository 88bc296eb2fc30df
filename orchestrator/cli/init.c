/* pinlab init */
#include <string.h>

#include "base/asset.h"
#include "base/draft.h"
#include "orchestrator/cli/command.h"

struct copy {
	const struct asset *from;
	const char *to;
};

static int run(struct call *call, struct err *err)
{
	struct arena *arena = &call->arena;
	const char *path = call->operands.len ? call->operands.at[0] : "pins.yaml";
	const char *from = call_value(call, "from");
	struct copy copies[] = { { asset_find("pins/set/starter.yaml"), path }, { 0 } };
	struct strs *written = &call->outputs.paths;

	if (from) {
		copies[0].from = asset_find(arena_printf(arena, "pins/sets/%s.yaml", from));
		copies[1] = (struct copy){
			asset_find(arena_printf(arena, "pins/sets/%s.lock.json", from)),
			path_join(arena, path_dir(arena, path),
				  arena_printf(arena, "%s.lock.json", set_name_of(arena, path)))
		};
	}
	if (!copies[0].from)
		return err_set(
			err, ERR_INPUT, "'%s' is not a shipped set; %s", from,
			text_suggest(arena, from, set_shipped_names(arena, SHIPPED_SETS).at));
	ARRAY_EACH(copy, copies) {
		if (!copy->from)
			continue;
		if (file_name_is_taken(copy->to))
			return err_set(err, ERR_INPUT, "%s exists already; give another name",
				       copy->to);
		strs_add(arena, written, copy->to);
	}
	if (call_open_lab(call, LAB_NONE, err) < 0)
		return -1;
	ARRAY_EACH(copy, copies) {
		if (copy->from && draft_save(copy->to, copy->from->data, copy->from->size, err) < 0)
			return err_blame_input(err);
	}
	if (call_has(call, "json"))
		return call_print_json(call, json_pack("{so}", "files", json_texts(written)));
	buf_printf(&call->out, "Wrote %s\n",
		   text_printable(arena, strs_join(arena, written, " and ")));
	call_suggest(call, "%s %s", text_equal(from, "local") ? "up" : "lag",
		     text_quote(arena, strpbrk(path, "/.") ? path : path_join(arena, ".", path)));
	return 0;
}

static const struct option options[] = {
	{ "from", OPTION_VALUE, "SET", "copy a shipped set, with its lock" },
	{ 0 },
};

const struct command command_init = {
	.name = "init",
	.operands = "[FILE]",
	.most = 1,
	.summary = "write a commented set to start from",
	.description = "Writes a starter set to FILE, pins.yaml by default. It replaces nothing.",
	.options = options,
	.examples = WORDS("init", "init mine.yaml --from study"),
	.run = run,
};
