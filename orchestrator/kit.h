/* A kit: the verified files from which a target's sandboxes start. */
#pragma once

#include "images/formats/format.h"
#include "images/runtime.h"
#include "pins/stock.h"

/* What its driver has no use for is zero. */
struct kit {
	struct runtime runtime;
	struct artifact image, kernel, initramfs, probe;
	const char *engine_pin, *image_pin, *kernel_pin; /* in words */
};

/* What a driver wants a kit in. */
struct kit_form {
	const char *program;	     /* the engine's, in the target's runtime; NULL for none */
	const struct format *format; /* of the image that it boots; NULL for none */
	bool elf_kernel;
};

/* What kits are made from. */
struct outfitter {
	struct arena *arena;
	const struct lab *lab;
	const struct lock *lock;
	struct artifact probe;
	/* The artifacts that a stand-in replaces. If it is NULL, those that are gone for good. */
	const struct strs *replaced;
	bool allows_stand_ins; /* also for an artifact that is only out of reach for now */
	struct stock stock;
};

/* The set's artifacts that a target names; and those with their stand-ins, added to `names`. */
struct strs kit_sources(struct arena *arena, const struct set *set, const struct target *target);
void kit_needs(struct arena *arena, const struct set *set, const struct target *target,
	       struct strs *names);
/* Why the artifact's stand-in is used; NULL if it is not. The stock must be fetched. */
const char *kit_replaces(const struct outfitter *outfitter, const struct source *source);
/* Builds or verifies each part. The pins are filled in even if that fails. */
int kit_equip(const struct outfitter *outfitter, const struct target *target,
	      const struct kit_form *form, struct kit *kit, struct err *err);

/* Its parts in the store, each with its role: the runtime's manifest first. */
struct kit_part {
	const char *role;
	struct artifact *artifact;
};

struct kit_parts {
	struct kit_part at[5];
};

struct kit_parts kit_parts(struct kit *kit);
