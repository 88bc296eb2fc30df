#include "orchestrator/axes/worst.h"

#include <limits.h>
#include <stdlib.h>

/* The higher, the worse. */
static long long cost_of(const struct axis *axis, const struct finding *finding)
{
	long long value = finding->value ? strtoll(finding->value, NULL, 10) : 0;

	return axis->ranking.more_is_better ? -value : value;
}

/* The lower, the worse. A count of nothing bad must not hide a doubt about another engine. */
static int rank_of(const struct axis *axis, const struct pass *pass, const struct finding *finding)
{
	if (text_equal(finding->outcome, "counted") && cost_of(axis, finding) <= 0)
		return INT_MAX;
	return text_index(pass->worst_first, finding->outcome);
}

static const char *describe(struct arena *arena, const struct engine_finding *own)
{
	const struct finding *finding = &own->finding;

	return arena_printf(arena, "%s: %s%s%s, %s", own->engine, finding->outcome,
			    finding->value ? " " : "", finding->value ? finding->value : "",
			    finding->reason);
}

struct finding finding_worst(struct arena *arena, const struct axis *axis, const struct pass *pass,
			     const struct engine_finding each[], size_t count)
{
	const struct engine_finding *worst = each;
	struct strs reasons = { 0 };
	struct finding finding;

	for (const struct engine_finding *own = each; own < each + count; own++) {
		int rank = rank_of(axis, pass, &own->finding);
		int to_beat = rank_of(axis, pass, &worst->finding);

		if (rank < to_beat || (rank == to_beat && cost_of(axis, &own->finding) >
								  cost_of(axis, &worst->finding)))
			worst = own;
	}
	finding = worst->finding;
	strs_add(arena, &reasons, describe(arena, worst));
	for (const struct engine_finding *own = each; own < each + count; own++) {
		if (own != worst)
			strs_add(arena, &reasons, describe(arena, own));
		/* The engine with the worst outcome need not be the one that ranks last. */
		if (text_equal(finding.probe, axis->ranking.probe) && finding.value &&
		    own->finding.value && cost_of(axis, &own->finding) > cost_of(axis, &finding))
			finding.value = own->finding.value;
	}
	finding.reason = strs_join(arena, &reasons, ". ");
	return finding;
}
