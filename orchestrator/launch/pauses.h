/* The probe pauses so that the host can look at it. This sees that it has, and lets it go on. */
#pragma once

#include "base/proc.h"

/* Of one program's run. Times are from date_ticks. */
struct pauses {
	int64_t began;	  /* 0 once it has had its time to start the probe */
	int64_t searched; /* for a paused probe among the processes */
	size_t read_to;	  /* in what it has printed */
	size_t printed, served;
};

/* The `watch` of a proc, whose context is the sandbox. It calls the sandbox's watcher. */
enum proc_reply pauses_watch(void *sandbox, const struct buf *printed);
