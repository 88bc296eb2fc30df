#include "orchestrator/axes/pass.h"

#include "base/interrupt.h"

const struct pass *const passes[] = { &pass_leakage, &pass_surface, &pass_footprint, &pass_stacking,
				      &pass_cves,    &pass_cadence, &pass_fuzzing,   NULL };

static struct digest evidence_of(const struct target_run *target_run, int64_t number)
{
	const struct launch *launch;

	if (number == 0)
		return (struct digest){ 0 };
	launch = &target_run->run->launches.at[number - 1];
	return launch->failure && launch->log.hex[0] ? launch->log : launch->output;
}

int pass_apply(const struct pass *pass, struct target_run *target_run, bool *measured,
	       struct err *err)
{
	struct run *run = target_run->run;
	struct findings findings = { 0 };

	*measured = pass->measure(target_run, &findings, err) == 0;
	if (!*measured) {
		const char *reason = arena_strdup(&run->arena, err->text);

		findings.len = 0;
		for (const char *const *probe = pass->probes; *probe; probe++)
			*VEC_PUSH(&run->arena, &findings) = finding_unmeasured(*probe, reason);
	}
	VEC_EACH(finding, &findings) {
		finding->target = target_run->target->name;
		finding->axis = pass->axis;
		if (!finding->launch)
			finding->launch = target_run->last_launch;
		if (!finding->evidence.hex[0])
			finding->evidence = evidence_of(target_run, finding->launch);
		*VEC_PUSH(&run->arena, &run->findings) = *finding;
	}
	return interrupt_check(err);
}

struct finding finding_unmeasured(const char *probe, const char *reason)
{
	return (struct finding){ .probe = probe, .outcome = "unmeasured", .reason = reason };
}

bool pass_is_offline(const char *axis)
{
	for (const struct pass *const *pass = passes; *pass; pass++) {
		if (text_equal((*pass)->axis, axis))
			return !(*pass)->measure;
	}
	return false;
}
