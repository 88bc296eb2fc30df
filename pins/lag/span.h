/* Where one point in an engine's history stands to one span of a record. */
#pragma once

#include "pins/lag/point.h"

/* By the rules of the OSV schema, and of Go for a module. The span is one of the record's. */
enum answer span_holds(const struct record *record, const struct point *point,
		       const struct span *span);
/* Whether the point is past an end of the span. */
enum answer span_is_behind(const struct record *record, const struct point *point,
			   const struct span *span);
/* A bug can come back, and then the commit that first fixed it does not end the second span. */
enum answer span_ends_at(const struct record *record, const struct upstream *upstream,
			 const struct span *span, const char *bound, bool is_last);
/* As strcmp, for the point's version and a bound of the span. */
int span_compare(const struct point *point, const struct span *span, const char *bound);
