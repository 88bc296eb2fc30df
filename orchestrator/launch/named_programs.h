/*
 * The programs that a command line names. One that confines itself and then becomes the next leaves
 * no process behind, and watching for that would take root or ptrace, which changes a sandbox.
 */
#pragma once

#include "base/text.h"

/* The executable file that `word` starts, from here or on PATH; or NULL. Links are kept. */
const char *named_program_find(struct arena *arena, const char *word);
/*
 * The paths of the programs and scripts that `words` would run on the way to the guest, as far as
 * they and those scripts tell. Launchers and shells are left out.
 */
struct strs named_programs(struct arena *arena, const struct strs *words);
