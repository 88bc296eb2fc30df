/* The one check that a command's outputs destroy nothing, made before it starts to work. */
#pragma once

#include "ledger/lab.h"

struct outputs {
	struct strs paths;
	struct strs inputs;	   /* the files and directories that they are made from */
	bool replaces_directories; /* with all that is in them */
	bool is_report;		   /* and so may take the place of the lab's own */
};

/*
 * Fails with ERR_INPUT if an output, under whatever name, is an input or lies in one, is another
 * output, or would replace a set, a recipe, a lock, an advisory, a key or a file of any lab.
 * `lab` need not be open, but must have its settings.
 */
int outputs_check(const struct outputs *outputs, const struct lab *lab, struct err *err);
