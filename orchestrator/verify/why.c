#include "orchestrator/verify/why.h"

#include "ledger/run_inputs.h"

enum {
	DEEPEST = 24
};

struct inquiry {
	struct arena *arena;
	struct run_inputs run_inputs;
	struct map shown;
};

static void inquiry_free(struct inquiry *inquiry)
{
	run_inputs_free(&inquiry->run_inputs);
}

static struct why *add(struct inquiry *inquiry, struct why *parent, const char *kind,
		       const char *text)
{
	struct why *node = VEC_PUSH(inquiry->arena, &parent->causes);

	*node = (struct why){ arena_strdup(inquiry->arena, kind),
			      arena_strdup(inquiry->arena, text) };
	return node;
}

static void add_sources(struct inquiry *inquiry, const struct run_input *item, struct why *node)
{
	struct arena *arena = inquiry->arena;
	const struct rows *pins = &item->pins, *downloads = &item->downloads;
	struct strs seen = { 0 };

	VEC_EACH(row, pins) {
		const char *version = rows_text(pins, row, "version"),
			   *commit = rows_text(pins, row, "commit_id");

		strs_add_unique(arena, &seen,
				arena_printf(arena, "%s%s%s%s%s in pin set %.12s (%s)",
					     rows_text(pins, row, "name"), version ? " " : "",
					     version ? version : "", commit ? " at commit " : "",
					     commit ? commit : "", rows_text(pins, row, "pinset"),
					     rows_text(pins, row, "authority")));
	}
	VEC_EACH(text, &seen)
		add(inquiry, node, "pin", *text);
	VEC_EACH(row, downloads)
		add(inquiry, node, "download",
		    arena_printf(arena, "%s%s", rows_text(downloads, row, "address"),
				 rows_integer(downloads, row, "imported") ? " (by another lab)"
									  : ""));
}

static void describe(struct inquiry *inquiry, const struct run_input *item, struct why *node,
		     int depth)
{
	const struct artifact *artifact = &item->artifact;
	bool is_repeat = map_get(&inquiry->shown, artifact->digest.hex) || depth > DEEPEST;
	bool has_causes = item->pins.len + item->downloads.len + item->inputs.len > 0;

	node->sha256 = arena_strdup(inquiry->arena, artifact->digest.hex);
	node->text = arena_printf(inquiry->arena, "%s %.12s%s",
				  artifact->name ? artifact->name : "(not in this lab)",
				  node->sha256, is_repeat && has_causes ? " (see above)" : "");
	if (is_repeat)
		return;
	map_put(inquiry->arena, &inquiry->shown, node->sha256, inquiry);
	add_sources(inquiry, item, node);
	VEC_EACH(input, &item->inputs)
		describe(inquiry, input->item, add(inquiry, node, "built from", NULL), depth + 1);
}

/* A row of a statement in why.sql is a node. Its `next` is the statement that lists its causes. */
static int expand(struct inquiry *inquiry, const char *statement, const char *key,
		  struct why *parent, int depth, struct err *err)
{
	struct run_inputs *run_inputs = &inquiry->run_inputs;
	struct rows rows;

	if (db_select(run_inputs->db, inquiry->arena, statement,
		      PARAMS(run_inputs->entry, value_text(key)), &rows, err) < 0)
		return -1;
	VEC_EACH(row, &rows) {
		const char *next = rows_text(&rows, row, "next"),
			   *text = rows_text(&rows, row, "text");
		struct why *node =
			add(inquiry, parent, rows_text(&rows, row, "kind"), text ? text : "");
		const struct run_input *item;

		key = rows_text(&rows, row, "key");
		if (!key || depth > DEEPEST)
			continue;
		if (next) {
			if (expand(inquiry, next, key, node, depth + 1, err) < 0)
				return -1;
		} else if ((item = run_inputs_find(run_inputs, key, err))) {
			describe(inquiry, item, node, depth);
		} else {
			return -1;
		}
	}
	return 0;
}

static int inquire(struct arena *arena, const struct lab *lab, int64_t run, const char *statement,
		   const char *key, struct why *top, struct err *err)
{
	AUTO(inquiry_free) struct inquiry inquiry = { arena };
	struct why roots = { 0 };

	if (run_inputs_load(&inquiry.run_inputs, lab->db, run, err) < 0 ||
	    expand(&inquiry, statement, key, &roots, 0, err) < 0)
		return -1;
	*top = roots.causes.len > 0 ? roots.causes.at[0] : roots;
	return 0;
}

int why_result(struct arena *arena, const struct lab *lab, int64_t run, const char *thing,
	       struct why *top, struct err *err)
{
	return inquire(arena, lab, run, "why.result", thing, top, err);
}

int why_artifact(struct arena *arena, const struct lab *lab, const char *sha256, struct why *top,
		 struct err *err)
{
	return inquire(arena, lab, 0, "why.hash", sha256, top, err);
}

static void write_node(struct arena *arena, const struct why *node, const char *indent,
		       struct buf *out)
{
	buf_printf(out, "%s\n",
		   text_printable(arena, arena_printf(arena, "%s: %s", node->kind, node->text)));
	VEC_EACH(cause, &node->causes) {
		bool is_last = cause == &node->causes.at[node->causes.len - 1];

		buf_printf(out, "%s%s", indent, is_last ? "`- " : "|- ");
		write_node(arena, cause,
			   arena_printf(arena, "%s%s", indent, is_last ? "   " : "|  "), out);
	}
}

void why_text(const struct why *top, struct buf *out)
{
	AUTO(arena_free) struct arena arena = { 0 };

	write_node(&arena, top, "", out);
}

json_t *why_json(const struct why *top)
{
	json_t *json = json_pack("{so so so s[]}", "kind", json_text(top->kind), "text",
				 json_text(top->text), "sha256", json_text(top->sha256), "causes");

	VEC_EACH(cause, &top->causes)
		json_push(json_object_get(json, "causes"), why_json(cause));
	return json;
}
