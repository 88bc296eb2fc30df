/* Why each boundary matters, and how to close it in a wrapper's own terms: advice.yaml. */
#pragma once

#include "orchestrator/verdicts/allowance.h"
#include "pins/set/doc.h"

struct advice {
	struct arena *arena;
	const struct node *root;
	const struct node *wrapper; /* its key is its name; NULL for general advice */
	struct strs names;	    /* that it was chosen by */
};

int advice_load(struct advice *advice, struct arena *arena, const struct settings *settings,
		struct err *err);
/* Chooses a wrapper by the first of these drivers, programs and words of a line that names one. */
void advice_choose(struct advice *advice, const struct strs *names);
/* The probes that it knows, in the order of the axis. */
struct strs advice_probes(const struct advice *advice);
/* What a probe's value lists, if an allowance can name it: "paths" or "names". Else NULL. */
const char *advice_lists(const struct advice *advice, const char *probe);
/* These two are never NULL, not even for a probe of a newer pinlab's. */
const char *advice_why(const struct advice *advice, const char *probe);
/* `reason` is the finding's, or NULL. `items` are those of its value that are to be closed. */
const char *advice_fix(const struct advice *advice, const char *probe, const char *reason,
		       const struct strs *items);
