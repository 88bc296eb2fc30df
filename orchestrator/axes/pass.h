/* A pass measures one axis of one target. A new one is a file here and a row in pass.c. */
#pragma once

#include "orchestrator/launch/target_run.h"

struct pass {
	const char *axis;
	const char *const *probes;
	/* Adds a finding for each of its probes, or fails and adds none. NULL for a offline axis.
	 */
	int (*measure)(struct target_run *target_run, struct findings *findings, struct err *err);
};

extern const struct pass pass_leakage, pass_surface, pass_footprint, pass_stacking, pass_cves,
	pass_cadence, pass_fuzzing;
/* In the order in which they run; NULL ends it. */
extern const struct pass *const passes[];

/*
 * Adds the pass's findings on the target to its run: `unmeasured` ones, with the reason, if the
 * pass fails. Sets `measured` if it does not. It fails itself only when interrupted.
 */
int pass_apply(const struct pass *pass, struct target_run *target_run, bool *measured,
	       struct err *err);

#define NO_GUEST_PROCESS "the process that faces the guest was not found"
#define NOT_REPORTED "the probe's report leaves it out"

struct finding finding_unmeasured(const char *probe, const char *reason);
/* Whether the axis comes from the lock alone. */
bool pass_is_offline(const char *axis);

/* The verdicts follow from their evidence alone, so that they can be checked again later. */
int leakage_judge(struct arena *arena, const struct sample *sample, struct findings *findings,
		  struct err *err);
int surface_judge(struct arena *arena, const struct sample *sample, struct findings *findings,
		  struct err *err);
struct finding footprint_sum_up(struct arena *arena, const struct details *details,
				const char *probe);
bool stacking_holds(const char *observation, enum hardening layer);
/* Whether a launch that failed with the hardening layer is to blame on it. `control` is the launch
 * before. */
bool stacking_breaks(const struct launch *failed, const struct launch *control,
		     enum hardening layer);
