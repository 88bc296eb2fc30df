/* What the qemu driver and the lab VM share. */
#pragma once

#include "orchestrator/launch/driver.h"

/* Runs QEMU with `words` added to those that boot its files, and sorts out its console. */
int qemu_boot(struct sandbox *box, const struct request *request, const char *const words[],
	      struct output *output, struct err *err);
/* A path as the value of a QEMU option, in which a comma is written twice. */
const char *qemu_quote(struct sandbox *box, const char *path);
