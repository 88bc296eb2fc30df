/* The files of a folder of advisories. Each is a record, or is named as none. */
#pragma once

#include "base/text.h"

/* Paths below the folder, sorted. A file that links lead to twice is there once. */
struct folder {
	struct strs records;
	struct strs
		others; /* named as what a repository keeps beside its records, such as a README */
};

/* Fails, naming it, on anything that is neither a file nor a folder. */
int folder_list(struct arena *arena, const char *path, struct folder *folder, struct err *err);
/* Whether one of the `others` is written like a record, whatever its name. */
bool folder_looks_like_record(const char *name, const char *text);
/* Whether a file's name or an address says that it is YAML. Any other record is JSON. */
bool folder_is_yaml(const char *name);
