#include "orchestrator/verdicts/qualify.h"

#include <string.h>

#include "base/asset.h"
#include "base/log.h"
#include "pins/set/field.h"

struct qualify_rule {
	const struct node *node;
	const char *question, *verdict, *sql;
};

struct qualify_rules {
	struct qualify_rule *at;
	size_t len, cap;
};

static const char *const questions[] = { "escape", "reconnaissance", "hardening", "patching",
					 NULL };

/* For each question, where to look for why no rule applied. */
static const struct {
	const char *axis, *probes;
} grounds[] = {
	{ "surface", "[\"seccomp.ceiling\"]" },
	{ "leakage", "[\"kernel.release\"]" },
	{ "stacking", "[\"seccomp\", \"cap_drop\", \"pids_limit\"]" },
	{ "cadence", "[\"pin\"]" },
};

static const struct field top_fields[] = { { "thresholds", FIELD_MAP },
					   { "rules", FIELD_LIST },
					   { 0 } };

static const struct field rule_fields[] = {
	{ FIELD(struct qualify_rule, question, FIELD_TEXT), .required = true,
	  .choices = questions },
	{ FIELD(struct qualify_rule, verdict, FIELD_TEXT), .required = true,
	  .choices = WORDS("qualifies", "conditional", "fails", "unmeasured") },
	{ FIELD(struct qualify_rule, sql, FIELD_TEXT), .required = true },
	{ 0 },
};

/* Passes over the questions that `rules` has already: a set's rules replace the shipped ones. */
static int add_rules(struct arena *arena, const struct node *top, struct qualify_rules *rules,
		     struct err *err)
{
	const struct node *list = node_get(top, "rules");
	struct strs taken = { 0 };

	if (top && fields_decode(arena, top, top_fields, &taken, err) < 0)
		return -1;
	VEC_EACH(rule, rules)
		strs_add(arena, &taken, rule->question);
	for (size_t i = 0; list && i < list->items.len; i++) {
		struct qualify_rule rule = { list->items.at[i].node };

		if (fields_decode(arena, rule.node, rule_fields, &rule, err) < 0)
			return -1;
		if (!strs_has(&taken, rule.question))
			*VEC_PUSH(arena, rules) = rule;
	}
	return 0;
}

static int fill_thresholds(struct arena *arena, const struct node *given, const struct strs *known,
			   struct qualify_rules *rules, struct err *err)
{
	for (size_t i = 0; given && i < given->items.len; i++) {
		const struct node *threshold = given->items.at[i].node;
		const char *hole = arena_printf(arena, "{%s}", threshold->key);
		bool is_used = strs_has(known, threshold->key);
		uint64_t number;

		if (!threshold->text || !text_to_count(threshold->text, &number))
			return node_fail(threshold, err, "expected a whole number");
		VEC_EACH(rule, rules) {
			is_used |= strstr(rule->sql, hole) != NULL;
			rule->sql = text_replace(arena, rule->sql, hole, threshold->text);
		}
		if (!is_used)
			return node_fail(threshold, err, "no rule uses it; %s",
					 text_suggest(arena, threshold->key, known->at));
	}
	return 0;
}

static int ask(struct arena *arena, const struct qualify_rule *rule, struct db *db,
	       const struct settings *settings, struct rows *rows, struct err *err)
{
	const char *sql = arena_printf(arena,
				       "WITH run_findings AS (SELECT * FROM findings WHERE run = "
				       ":run ORDER BY target, axis, probe) SELECT * FROM (%s\n)",
				       rule->sql);

	if (db_ask_repeatable(db, arena, sql, PARAMS(value_integer(1)),
			      &settings->limits[LIMIT_QUERY_TIME], rows, err) < 0)
		return err_wrap(err, "%s", node_place(arena, rule->node));
	return rows->columns.len == 2
		       ? 0
		       : node_fail(rule->node, err, "select two columns: the target, and why");
}

static int load_rules(struct arena *arena, const struct set *set, struct qualify_rules *rules,
		      struct err *err)
{
	const struct asset *file = asset_find("orchestrator/verdicts/qualification.yaml");
	const struct node *own = node_get(set->root, "qualification"), *shipped;
	struct settings defaults = settings_defaults();
	struct strs known;

	if (doc_parse(arena, file->name, file->data, file->size, &defaults, &shipped, err) < 0)
		return -1;
	known = node_keys(arena, node_get(shipped, "thresholds"));
	if (add_rules(arena, own, rules, err) < 0 || add_rules(arena, shipped, rules, err) < 0 ||
	    fill_thresholds(arena, node_get(own, "thresholds"), &known, rules, err) < 0)
		return -1;
	return fill_thresholds(arena, node_get(shipped, "thresholds"), &known, rules, err);
}

int qualify_write(const struct set *set, const struct settings *settings, struct entry *entry,
		  struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct qualify_rules rules = { 0 };
	struct rows rows;

	if (load_rules(&arena, set, &rules, err) < 0)
		return -1;
	VEC_EACH(rule, &rules) {
		if (ask(&arena, rule, entry->db, settings, &rows, err) < 0)
			return -1;
		VEC_EACH(row, &rows) {
			if (!row->cell[0].text ||
			    (!node_get(node_get(set->root, "targets"), row->cell[0].text) &&
			     !node_get(node_get(set->root, "products"), row->cell[0].text)))
				log_warning("%s: its first column is no target or product, so the "
					    "row is ignored",
					    node_place(&arena, rule->node));
			if (entry_add(entry, err, "qualification.add",
				      value_text(row->cell[0].text), value_text(rule->question),
				      value_text(rule->verdict),
				      value_text(row->cell[1].text
							 ? row->cell[1].text
							 : node_place(&arena, rule->node))) < 0)
				return -1;
		}
	}
	for (size_t i = 0; questions[i]; i++) {
		if (entry_add(entry, err, "qualification.add_rest", value_text(questions[i]),
			      value_text(grounds[i].probes), value_text(grounds[i].axis)) < 0)
			return -1;
	}
	return 0;
}
