/* The command lines with which a run started its targets, as its launches record them. */
#pragma once

#include "ledger/lab.h"

struct command_line {
	const char *target;
	struct strs words;
	struct strs
		earlier; /* the commands that set the sandbox up, each as a shell would take it */
	bool has_config; /* the engine also read a file of settings that pinlab wrote */
};

struct command_lines {
	struct command_line *at;
	size_t len, cap;
};

/* One for each target that has any, but for controls. */
int command_lines_load(struct arena *arena, const struct lab *lab, int64_t run,
		       struct command_lines *lines, struct err *err);
/* As a shell would take them. */
const char *command_line_text(struct arena *arena, const struct strs *words);
