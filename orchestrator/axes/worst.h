/* One finding for a product with several engines, which is no better than that of any of them. */
#pragma once

#include "orchestrator/axes/axis.h"

struct engine_finding {
	const char *engine;
	struct finding finding;
};

/* `each` has the findings of one probe of an offline pass. The reason names every engine. */
struct finding finding_worst(struct arena *arena, const struct axis *axis, const struct pass *pass,
			     const struct engine_finding each[], size_t count);
