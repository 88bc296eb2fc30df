/* The sections of a set that results are checked against: claims and waivers. */
#include "pins/set/section.h"

static const struct field claim_fields[] = {
	{ FIELD(struct claim, claim, FIELD_TEXT), .required = true },
	{ FIELD(struct claim, subject, FIELD_TEXT), .required = true },
	{ FIELD(struct claim, published, FIELD_TEXT), .required = true },
	{ FIELD(struct claim, sql, FIELD_TEXT), .required = true },
	{ 0 },
};

static const struct field waiver_fields[] = {
	{ FIELD(struct waiver, product, FIELD_TEXT), .required = true },
	{ FIELD(struct waiver, engine, FIELD_TEXT) },
	{ FIELD(struct waiver, waive, FIELD_TEXT), .required = true },
	{ FIELD(struct waiver, reason, FIELD_TEXT), .required = true },
	{ FIELD(struct waiver, expires, FIELD_DAY), .required = true },
	{ 0 },
};

int section_claim(struct set *set, const struct node *node, struct err *err)
{
	struct claim *claim = VEC_PUSH(&set->arena, &set->claims);

	claim->node = node;
	if (fields_decode(&set->arena, node, claim_fields, claim, err) < 0)
		return -1;
	for (const struct claim *other = set->claims.at; other < claim; other++) {
		if (text_equal(other->claim, claim->claim) &&
		    text_equal(other->subject, claim->subject))
			return node_fail(node, err,
					 "line %zu has the same claim and subject; rename one",
					 other->node->line);
	}
	return 0;
}

/* These name no advisory, so a waiver meant for one engine would hide the problems of another. */
static bool is_general(const struct waiver *waiver)
{
	return text_index(WORDS("frozen", "unknown", "unread", "stale"), waiver->waive) >= 0;
}

int section_waiver(struct set *set, const struct node *node, struct err *err)
{
	struct waiver *waiver = VEC_PUSH(&set->arena, &set->waivers);
	const struct product *product;

	waiver->node = node;
	if (fields_decode(&set->arena, node, waiver_fields, waiver, err) < 0 ||
	    section_refer(set, node_get(node, "product"), "products", "product", err) < 0)
		return -1;
	product = set_product(set, waiver->product);
	if (!waiver->engine && (product->dependencies.len == 1 || !is_general(waiver)))
		return 0;
	return product_dependency(product, waiver->engine, node, err) ? 0 : -1;
}
