/* The second pass of surface: what an engine asks of the host's kernel, and the most that it could.
 */
#pragma once

#include "orchestrator/axes/axis.h"

#define PROBE_HEAVY_CALLS "syscalls.heavy"
#define PROBE_THREADS "seccomp.threads"
#define PROBE_CEILING "seccomp.ceiling"

extern const struct pass pass_footprint;

/* "" for one that is not worth showing. */
const char *footprint_show_detail(struct arena *arena, const struct detail *detail);
