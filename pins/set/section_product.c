/* The section of a set that describes products, and the rules that read their pins. */
#include <string.h>

#include "pins/set/section.h"
#include "pins/versions/version.h"

static const struct field product_fields[] = {
	{ FIELD(struct product, engine, FIELD_TEXT), .required = true },
	{ FIELD(struct product, git, FIELD_TEXT) },
	{ FIELD(struct product, fork, FIELD_TEXTS) },
	{ FIELD(struct product, rolling, FIELD_FLAG) },
	{ "pin", FIELD_LIST },
	{ "overrides", FIELD_LIST },
	{ 0 },
};

static const struct field rule_fields[] = {
	{ FIELD(struct rule, path, FIELD_TEXTS), .required = true },
	{ FIELD(struct rule, after, FIELD_PATTERN) },
	{ FIELD(struct rule, match, FIELD_PATTERN) },
	{ FIELD(struct rule, follow, FIELD_TEXT) },
	{ FIELD(struct rule, parse, FIELD_PATTERN) },
	{ FIELD(struct rule, label, FIELD_TEXT) },
	{ FIELD(struct rule, submodule, FIELD_FLAG) },
	{ FIELD(struct rule, floating, FIELD_FLAG) },
	{ FIELD(struct rule, own_numbering, FIELD_FLAG) },
	{ "through", FIELD_MAP },
	{ 0 },
};

static const struct field hop_fields[] = {
	{ FIELD(struct hop, git, FIELD_TEXT), .required = true },
	{ FIELD(struct hop, tag, FIELD_TEXTS), .required = true },
	{ "pin", FIELD_LIST, .required = true },
	{ 0 },
};

static const struct field override_fields[] = {
	{ FIELD(struct override, pin, FIELD_TEXT), .required = true },
	{ FIELD(struct override, version, FIELD_TEXT), .required = true },
	{ FIELD(struct override, source, FIELD_TEXT), .required = true },
	{ 0 },
};

static int clean_paths(struct arena *arena, struct rule *rule, struct err *err)
{
	VEC_EACH(path, &rule->path) {
		struct strs parts = text_split(arena, *path, "/"), kept = { 0 };

		VEC_EACH(part, &parts) {
			if (strcmp(*part, ".") != 0)
				strs_add(arena, &kept, *part);
		}
		if (kept.len == 0 || strs_has(&kept, ".."))
			return node_fail(node_get(rule->node, "path"), err,
					 "'%s' is not a file's path from the top of the repository",
					 *path);
		*path = strs_join(arena, &kept, "/");
	}
	return 0;
}

static int check_follow(struct arena *arena, const struct rule *rule, struct err *err)
{
	const struct node *node = node_get(rule->node, "follow");
	const struct pattern *pattern;

	if (!rule->follow)
		return 0;
	if (!strstr(rule->follow, "{pin}"))
		return node_fail(node, err, "write {pin} where the constant's name stands");
	pattern = pattern_compile(arena, text_replace(arena, rule->follow, "{pin}", "name"), err);
	return pattern ? field_need_group(node, pattern, "pin", err)
		       : node_fail(node, err, "%s", err->text);
}

static int decode_rules(struct arena *arena, const struct node *list, struct rules *rules,
			struct err *err);

static int decode_rule(struct arena *arena, const struct node *node, struct rule *rule,
		       struct err *err)
{
	const struct node *through = node_get(node, "through");

	rule->node = node;
	if (fields_decode(arena, node, rule_fields, rule, err) < 0 ||
	    clean_paths(arena, rule, err) < 0)
		return -1;
	if (rule->submodule ? rule->match || rule->after || rule->follow : !rule->match)
		return node_fail(node, err,
				 "give either a pattern to 'match', or 'submodule: true'");
	if (field_need_group(node_get(node, "match"), rule->match, "pin", err) < 0 ||
	    check_follow(arena, rule, err) < 0)
		return -1;
	if (!through || through->type == NODE_EMPTY)
		return 0;
	rule->through = ARENA_NEW(arena, struct hop);
	if (fields_decode(arena, through, hop_fields, rule->through, err) < 0)
		return -1;
	return decode_rules(arena, node_get(through, "pin"), &rule->through->rules, err);
}

static int decode_rules(struct arena *arena, const struct node *list, struct rules *rules,
			struct err *err)
{
	if (!list)
		return 0;
	VEC_EACH(item, &list->items) {
		if (decode_rule(arena, item->node, VEC_PUSH(arena, rules), err) < 0)
			return -1;
	}
	return 0;
}

static int decode_overrides(struct arena *arena, const struct node *list, struct product *product,
			    struct err *err)
{
	if (!list)
		return 0;
	VEC_EACH(item, &list->items) {
		struct override *override = VEC_PUSH(arena, &product->overrides);

		override->node = item->node;
		if (fields_decode(arena, item->node, override_fields, override, err) < 0)
			return -1;
		if (!(override->version = version_in(override->version)))
			return node_fail(node_get(item->node, "version"), err,
					 "expected a version such as 1.2.3");
	}
	return 0;
}

int section_product(struct set *set, const struct node *node, struct err *err)
{
	struct product *product = VEC_PUSH(&set->arena, &set->products);

	*product = (struct product){ .name = node->key, .node = node };
	if (fields_decode(&set->arena, node, product_fields, product, err) < 0 ||
	    section_refer(set, node_get(node, "engine"), "engines", "engine", err) < 0 ||
	    decode_rules(&set->arena, node_get(node, "pin"), &product->rules, err) < 0 ||
	    decode_overrides(&set->arena, node_get(node, "overrides"), product, err) < 0)
		return -1;
	if (product->rolling == (product->rules.len > 0))
		return node_fail(node, err,
				 "give either rules under 'pin', or 'rolling: true' if the product "
				 "is the engine");
	if (!product->rolling && !product->git)
		return node_fail(node, err, "the key 'git' is missing; add it");
	return 0;
}
