/* Which release a pin should move to. */
#pragma once

#include "pins/lag/lag.h"

struct move {
	const struct release *release; /* NULL if no release closes any open advisory */
	struct strs left; /* the advisories of which that release is not known to be clear */
};

/* The nearest release above the pin that is clear of every advisory, or else closes the most. */
int move_find(struct arena *arena, const struct engine_advisories *engine,
	      const struct pin_status *status, struct move *move, struct err *err);
