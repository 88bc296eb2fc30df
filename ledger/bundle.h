/*
 * A bundle: one run, with its evidence, as a tar file whose bytes depend on nothing else.
 *   bundle.json   the format, the hash of every later member, and where the run's inputs came from
 *   bundle.sig    the exporting lab's key, and its signature of bundle.json
 *   run.json      the run's transcript, signed by the lab that made it
 *   store/HASH    the artifacts
 */
#pragma once

#include "ledger/store.h"
#include "ledger/transcript.h"

enum {
	BUNDLE_FORMAT = 2
};

/* The tables, besides "artifact", that say where inputs came from. Pins come from the lock. */
extern const char *const bundle_context[];

/* Starts zeroed; free it with AUTO(bundle_free). */
struct bundle {
	struct arena arena;
	const char *dir; /* holds its files as a lab does, in store/ */
	struct artifacts files;
	struct artifact transcript;
	struct transcript run;
	struct tables context;
	struct public_key exporter;
};

/* A run's run.json. One that was imported goes on as it came, under its maker's signature. */
int bundle_transcript(const struct lab *lab, int64_t run, struct buf *out, struct err *err);
/* Writes into `fd`. `with_inputs` adds all that the run needs to be made again offline. */
int bundle_write(const struct lab *lab, int64_t run, bool with_inputs, int fd, struct err *err);

/* Unpacks a bundle into the scratch directory, and verifies every byte. Its faults are ERR_INPUT.
 */
int bundle_open(struct bundle *bundle, const struct lab *lab, const char *path, struct err *err);
/* Moves its files and its transcript into the store. */
int bundle_store_files(struct bundle *bundle, const struct lab *lab, struct err *err);
void bundle_free(struct bundle *bundle);
