/* What one record's ranges say about one point in an engine's history; see docs/advisories.md. */
#pragma once

#include "pins/lag/span.h"

enum verdict range_judge(const struct record *record, const struct point *point);
/* Whether the point is past the end of something that the record calls affected. */
bool range_is_behind(const struct record *record, const struct point *point);
/* Whether it is a release that brought the fix, rather than one on a branch that never had the bug.
 */
bool range_is_fixed_by(const struct record *record, const struct point *point);
/* Whether the record gives this very version as fixed. */
bool range_names_fix(const struct record *record, const struct point *point);
/* The same, or whether ancestry shows it to be clear. */
bool range_proves_fix(const struct record *record, const struct point *point);
/* ">=1.3.0 <1.3.3 | <1.2.8" */
const char *range_describe(struct arena *arena, const struct record *record);
