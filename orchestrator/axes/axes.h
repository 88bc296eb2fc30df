/* The table of axes, in which everything else finds them. */
#pragma once

#include "orchestrator/axes/axis.h"

/* In the order in which they are measured and shown; NULL ends it. */
extern const struct axis *const axes[];

#define AXES_EACH(axis) for (const struct axis *const *(axis) = axes; *(axis); (axis)++)

/* NULL if there is none of that name. */
const struct axis *axis_named(const char *name);
/* How the axes show an outcome; NULL if none says. */
const struct outcome *axes_outcome(const char *name);
/* Lets every axis clean up after a sandbox of a command that was killed. */
void axes_clean_up(const char *dir);

/* A map from each target to its `struct findings`, from rows of findings, which they point to. */
struct map findings_by_target(struct arena *arena, const struct rows *rows);
/* The same for its `struct details`. */
struct map details_by_target(struct arena *arena, const struct rows *rows);
