/* Pinned files into the store: in parallel, resumed, retried, and verified before they are named.
 */
#pragma once

#include "base/buf.h"
#include "ledger/entry.h"
#include "pins/fetch/http.h"

struct download {
	struct artifact artifact; /* its digest is the pin; its size is 0 if unknown */
	struct origins origins;	  /* tried in order */

	/* Afterwards, one of: */
	const char *address; /* where it came from */
	struct err *failure; /* allocated by the caller; ERR_NONE until it fails */

	const char *named; /* given: the address that the user wrote beside the hash, if any */
	/* After a failure: */
	char challenge[512]; /* the server's request for a bearer token, or "" */
	uint64_t held;	     /* the bytes that are kept to resume from */
};

/* Tries every download. It fails only if interrupted: each download carries its own outcome. */
int download_all(const struct lab *lab, struct download downloads[], size_t count, struct err *err);
/* Fetches a small document whose hash is not known beforehand. `post` is JSON to send, or NULL. */
int download_unpinned(const struct lab *lab, const char *address, const char *post, struct buf *out,
		      struct err *err);
/* The same for a list of hashes, which may not come from another machine's plain HTTP. */
int download_checksums(const struct lab *lab, const char *address, struct buf *out,
		       struct err *err);
/*
 * Fetches a file whose SHA-256 is not known beforehand, as `path`. If it `is_unverified`, with no
 * other hash to check it, then it may not come from another machine's plain HTTP.
 */
int download_to(const struct lab *lab, const char *address, bool is_unverified, const char *path,
		struct err *err);
/*
 * Whether a stored file may stand for the download: it has no `named` address, or that address was
 * seen to have these bytes. Otherwise a new address with an old hash would pass for the old file.
 */
int download_is_known(const struct lab *lab, const struct download *download, bool *known,
		      struct err *err);
/* Adds its row to an entry. `commit` is that of a git tree, or NULL. */
int download_enter(struct entry *entry, const struct download *download, const char *commit,
		   struct err *err);
/* Records the downloads that have an address. */
int download_record(const struct lab *lab, const struct download downloads[], size_t count,
		    struct err *err);
/* Verifies what the store has, downloads the rest and records it. The first failure is the error.
 */
int download_and_record(const struct lab *lab, struct download downloads[], size_t count,
			struct err *err);
