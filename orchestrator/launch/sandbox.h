/* The life of a sandbox, and the steps that drivers share. */
#pragma once

#include "orchestrator/launch/driver.h"

/* Give `box` its lab, host, target, driver and files first. End it with AUTO(sandbox_close). */
int sandbox_open(struct sandbox *box, struct err *err);
/* Removes its directory and any cgroup that its engine left. */
void sandbox_close(struct sandbox *box);
/* Clears up after the sandboxes that a killed command had in `scratch`, first by `clean_up`. */
void sandbox_sweep(const char *scratch, void (*clean_up)(const char *dir));

/* A copy of `text` with the paths and ids that differ between launches as $WORK, $LAB and so on. */
const char *sandbox_generalise(struct arena *arena, const struct sandbox *box, const char *text);
/* The same for what a program said, which also loses its secrets. */
const char *sandbox_scrub(struct arena *arena, const struct sandbox *box, const char *text);
/* A file in its directory, for us and for the engine. */
const char *sandbox_path(struct sandbox *box, const char *name);
const char *sandbox_seen_path(struct sandbox *box, const char *name);
/* Copies a file of the store into its directory, where it can be run. */
int sandbox_copy_in(struct sandbox *box, const struct artifact *file, const char *name,
		    struct err *err);
/* Writes a new file in its directory. */
int sandbox_write_json(struct sandbox *box, const char *name, const json_t *json, struct err *err);
/* Passes one of the user's variables to the engine. Only its name is recorded. */
void sandbox_pass_variable(struct sandbox *box, const char *name, const char *value);
/* Puts the user's variables in the place of each {env:NAME} in `words`. Only names are recorded. */
int sandbox_fill_variables(struct sandbox *box, struct strs *words, struct err *err);
/* Unpacks the image as the directory "rootfs". */
int sandbox_unpack_image(struct sandbox *box, struct err *err);
/* Notes the name that the guest is given, which may happen to be the host's. */
void sandbox_note_hostname(struct sandbox *box, const char *name);
