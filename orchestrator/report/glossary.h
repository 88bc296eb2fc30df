/* Plain words for pinlab's terms, probes and questions, from glossary.yaml. */
#pragma once

#include "orchestrator/report/page.h"

struct glossary {
	const struct node *root;
};

int glossary_load(struct arena *arena, struct glossary *glossary, struct err *err);
/* Each is NULL if the glossary has none. */
const char *glossary_probe(const struct glossary *glossary, const char *axis, const char *probe);
const char *glossary_question(const struct glossary *glossary, const char *question);
const char *glossary_advice(const struct glossary *glossary, const char *question);
/* The terms that the page has used so far, with their meanings. */
struct page_items glossary_terms(const struct glossary *glossary, const struct page *page);
