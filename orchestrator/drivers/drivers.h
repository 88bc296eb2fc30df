/* The table of drivers. A new one is a file in this folder and a row in drivers.c. */
#pragma once

#include "orchestrator/launch/driver.h"

extern const struct driver driver_none, driver_bwrap, driver_runc, driver_runsc, driver_qemu,
	driver_firecracker, driver_cloud_hypervisor, driver_microsandbox, driver_docker,
	driver_command, driver_wrapper;

/* The target's driver. Fails if there is none of that name, or the target's keys do not suit it. */
const struct driver *driver_of(struct arena *arena, const struct target *target, struct err *err);
