/* How the probe reads one source of an identifier, and reports what it saw there. */
#pragma once

#include "images/guest/probe.h"

struct observer {
	struct arena arena;
	const char *key;
	const char *probe, *source;
	const char *detail; /* which part of the source */
	bool is_private;    /* reported as a keyed digest */
};

/*
 * Reports a value in its one spelling: blanks squeezed, and lower case if it is private.
 * NULL and empty values are passed over.
 */
void observe(struct observer *observer, const char *value);
void observe_number(struct observer *observer, uint64_t number);
/* Reports a list as one value, whatever its order. */
void observe_list(struct observer *observer, struct strs *list);

/* A file's text, or NULL. One that is there but cannot be read is reported. */
const char *observer_read(struct observer *observer, const char *path);
/* The lines of the file that `source` names. */
struct strs observer_lines(struct observer *observer);
/* What follows the first line of that file to start with `label` and a colon or blank; or NULL. */
const char *observer_field(struct observer *observer, const char *label);
/* The paths that match `source`, as a pattern. */
struct strs observer_paths(struct observer *observer);
