/* The programs that enforce a sandbox which pinlab did not set up, with versions and hashes. */
#pragma once

#include "base/procfs.h"
#include "orchestrator/launch/driver.h"

/*
 * Call it while the guest waits, with the processes that face the guest, if any were found. It only
 * opens files, which enforcers_close closes.
 */
void enforcers_note(struct sandbox *box, const struct pids *guest);
/*
 * Puts "programs" in the settings and their files in `host_files`. Without a call of
 * enforcers_note, they are only those that the target's words name. What cannot be learnt of one is
 * left out.
 */
void enforcers_record(struct sandbox *box);
void enforcers_close(struct sandbox *box);
