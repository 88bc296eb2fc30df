/* What the kernel would start in order to run a program. */
#pragma once

#include <stdbool.h>

#include "base/mem.h"

struct interpreter {
	const char *path; /* NULL for a static program */
	bool is_script;	  /* named by "#!", not by an ELF header */
};

int interpreter_of(struct arena *arena, const char *program, struct interpreter *out,
		   struct err *err);
