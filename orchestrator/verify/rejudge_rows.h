/* A run's rows against those that today's rules give: by outcome and value, and not by wording. */
#pragma once

#include "orchestrator/verify/rejudge.h"

/* Each table that follows from the lock. Of the findings, only those of the offline axes do. */
void rejudge_lock_rows(struct judging *judging, const struct tables *today);
/* The tables "verdict" and "claim". */
void rejudge_verdict_rows(struct judging *judging, const struct tables *today);
/* The run's tables, with today's rows in place of those that follow from the lock. */
struct tables rejudge_merge(struct arena *arena, const struct tables *run,
			    const struct tables *today);
