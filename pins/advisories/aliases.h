/* Which records are about one bug. Records that share a name are, but two CVEs are two bugs. */
#pragma once

#include "pins/advisories/record.h"

struct bug_ref {
	const struct bug *bug;
};

struct record_ref {
	const struct record *record;
	const struct bugs *shared_by; /* all that it is about; NULL if that is this bug alone */
};

struct record_refs {
	struct record_ref *at;
	size_t len, cap;
};

struct bug {
	const char *id;	   /* the CVE's, where there is one */
	struct strs names; /* sorted; none is another bug's too */
	struct record_refs records;
};

struct bugs {
	struct bug_ref *at;
	size_t len, cap;
};

/* Sorted by id. Skipped records are left out. */
struct bugs bugs_of(struct arena *arena, const struct records *records);
