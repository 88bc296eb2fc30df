/* The first launch of a target whose driver cannot know what it starts. */
#pragma once

#include "orchestrator/launch/target_run.h"

/*
 * Finds whose kernel answers, and fills in the target's survey; or else its failure. It fails
 * itself only when interrupted.
 */
int survey_target(struct target_run *target_run, struct err *err);
