#include "orchestrator/report/origin.h"

#include "ledger/key.h"

static const char *with_trust(struct lineup *lineup, const char *hex)
{
	struct public_key key;
	bool is_trusted = key_parse(hex, &key) && key_is_trusted(lineup->lab, &key);

	return arena_printf(&lineup->arena, "%s, which this lab %s", hex,
			    is_trusted ? "trusts" : "does not trust");
}

/* The key that signed the bundle, unless it is the one that signed the run. */
static const char *go_between(const struct lineup_run *run)
{
	const char *exporter = lineup_fact(run, "exporter");

	return text_equal(exporter, lineup_fact(run, "key")) ? NULL : exporter;
}

const char *origin_notice(struct lineup *lineup, const struct lineup_run *run)
{
	const char *label = lineup_fact(run, "label"), *exporter = go_between(run);
	struct arena *arena = &lineup->arena;

	if (!lineup_fact(run, "origin_seal"))
		return NULL;
	return arena_printf(arena,
			    "Run %s was imported%s. It is signed by the key %s.%s A signature "
			    "shows who vouches for a run, and not that it was made as it says.",
			    lineup_fact(run, "run"),
			    label ? arena_printf(arena, " under the label '%s'", label)
				  : ", with no label",
			    with_trust(lineup, lineup_fact(run, "key")),
			    exporter ? arena_printf(arena, " It was passed on by the key %s.",
						    with_trust(lineup, exporter))
				     : "");
}

static void add_column(struct lineup *lineup, const struct lineup_run *run,
		       struct page_cells *cells)
{
	static const struct {
		const char *title, *column;
	} facts[] = {
		{ "command", "command" },
		{ "set", "set_name" },
		{ "as of", "as_of" },
		{ "started", "started_at" },
		{ "status", "status" },
		{ "host", "host" },
		{ "pinlab", "pinlab" },
		{ "pin set", "pinset" },
		{ "id", "id" },
		{ "repeats the run with id", "repeats" },
		{ "seal", "seal" },
		{ "signed by", "key" },
		{ "imported as", "label" },
		{ "bundle signed by", "exporter" },
		{ "its maker's seal", "origin_seal" },
		{ "ran programs signed by", "lenders" },
	};
	const char *name = arena_printf(&lineup->arena, "run %s", lineup_fact(run, "run"));

	ARRAY_EACH(fact, facts) {
		const char *text = lineup_fact(run, fact->column);

		if (text && *text)
			*VEC_PUSH(&lineup->arena, cells) =
				(struct page_cell){ fact->title, name, .text = text };
	}
}

struct page_cells origin_grid(struct lineup *lineup)
{
	struct page_cells cells = { 0 };

	VEC_EACH(run, &lineup->runs)
		add_column(lineup, run, &cells);
	return cells;
}
