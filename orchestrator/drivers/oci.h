/* What runtimes of the OCI kind share: a bundle, configured by the engine's own `spec` command. */
#pragma once

#include "orchestrator/launch/driver.h"

/* Unpacks the image, and puts the engine's defaults under "config" in the sandbox's settings. */
int oci_start(struct sandbox *box, const char *const spec_command[], struct err *err);
/* Runs the request with that configuration. `flags` go before the target's own. */
int oci_exec(struct sandbox *box, const char *const flags[], const struct request *request,
	     struct output *output, struct err *err);
/* The seccomp layer, as an OCI configuration and Docker both spell it. */
json_t *oci_default_filter(struct sandbox *box);
