/* Ranges that records write as text: ">= 1.3.0, < 1.3.3", "prior to 1.2", "1.x", "1.0 through 1.4".
 */
#pragma once

#include "pins/advisories/record.h"

/* Adds what `text` says, with the kind and verdict of `like`; or notes that it is not plain. */
void prose_add_range(struct arena *arena, const struct package_filter *filter, const char *text,
		     const struct span *like, struct record *record);
/* The version in a bound such as "Release 1.2", or "< 1.2" if `sign` is "<"; else `text` itself. */
const char *prose_bound(struct arena *arena, const struct package_filter *filter, const char *text,
			const char *sign);
