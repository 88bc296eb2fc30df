/* The guest's half of an example axis. tests/e2e/rules.bats adds it as
 * images/guest/commands/bait.c. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "images/guest/probe.h"

static int run(void)
{
	char path[4096];

	if (!fgets(path, sizeof path, stdin))
		return 2;
	path[strcspn(path, "\n")] = '\0';
	if (access(path, R_OK) == 0)
		REPORT("probe", "file");
	return 0;
}

const struct guest_command guest_bait[] = { { "bait", run }, { 0 } };
