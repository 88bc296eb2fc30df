/* The tree from a result or an artifact down to commits and downloads. */
#pragma once

#include "base/json.h"
#include "ledger/lab.h"

struct why {
	const char *kind, *text;
	const char *sha256; /* of an artifact */
	VEC(struct why) causes;
};

/* `thing` is TARGET:PROBE, TARGET:AXIS:PROBE, PRODUCT or PRODUCT:ADVISORY. If it is none, `top` has
 * no kind. */
int why_result(struct arena *arena, const struct lab *lab, int64_t run, const char *thing,
	       struct why *top, struct err *err);
int why_artifact(struct arena *arena, const struct lab *lab, const char *sha256, struct why *top,
		 struct err *err);

void why_text(const struct why *top, struct buf *out);
json_t *why_json(const struct why *top);
