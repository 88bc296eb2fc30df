/* The title and first sentences of a report: what was found, what to do, and what was not judged.
 */
#pragma once

#include "orchestrator/report/lineup.h"

const char *opening_title(struct lineup *lineup);
int opening_write(struct lineup *lineup, struct page *page, struct err *err);
