/* Taking the probe's report out of all that a wrapper printed. */
#pragma once

#include "base/proc.h"

enum report_state {
	REPORT_ABSENT,
	REPORT_BEGUN,
	REPORT_DAMAGED,
	REPORT_WHOLE,
};

/*
 * Keeps only the probe's report, since a wrapper may print anything: a variable, or a file. The
 * rest goes to `noise`. A line that is missing would pass for a boundary that is closed.
 */
enum report_state sift_report(struct arena *arena, const char *command, struct output *output,
			      struct buf *noise);
