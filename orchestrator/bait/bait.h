/*
 * What the host sets out for the axis boundary, and what it tells the guest to look for. All of it
 * ends with pinlab, but for one socket's file, which the janitor removes.
 */
#pragma once

#include "orchestrator/launch/driver.h"
#include "orchestrator/launch/readings.h"
#include "orchestrator/watch/listeners.h"
#include "orchestrator/watch/ownership.h"

/* A file of the host's that the guest is told to find. */
struct sought {
	const char *kind, *path;
	struct stat file;
};

struct bait {
	struct sandbox *box;
	struct watcher watcher;
	struct strs hints;
	size_t hint_bytes;
	VEC(struct sought) sought;
	const char *key;
	int tcp, udp, socket, abstract, descriptor; /* each -1 if it could not be had */
	void *segment;

	/* What the host saw: while the guest waited if `was_in_time`, and otherwise afterwards. */
	bool was_in_time;
	const char *namespaces[4]; /* the guest's, by bait_namespaces; or NULL */
	struct mount_tables tables;
	struct listeners listeners;
	struct buf seen; /* lines for the baseline */
};

extern const char *const bait_namespaces[];

/* The hooks of a probe request. */
int bait_set_out(struct sandbox *box, struct request *request, struct err *err);
int bait_inspect(struct sandbox *box, const struct request *request, struct output *seen,
		 struct err *err);
/* A watcher's hook, whose context is the bait. */
void bait_look(void *context, const struct guest *guest, bool is_late);

/* Each is false if there is no room for the hint, or no such file. */
bool bait_hint(struct bait *bait, const char *name, const char *value);
bool bait_seek(struct bait *bait, const char *kind, const char *path);
/* The home directory, the sockets that are listened on, and what is likely to be writable. */
void bait_hint_files(struct bait *bait);

/* Whether a socket's name is that of bait: this launch's, or that of another pinlab. */
bool bait_is_named(const char *socket);
/* For a search of the files, which must end well before its launch has to. */
int64_t bait_search_seconds(const struct sandbox *box);
/* Adds to the probe's file a list of what the user may write to. Returns where it starts, or -1. */
off_t bait_append_listing(struct sandbox *box);

/* Adds a line to the baseline, from pairs of keys and values. A NULL value is left out. */
void bait_note(struct bait *bait, const char *const pairs[], size_t count);
#define NOTE(bait, ...)                                       \
	bait_note(bait, (const char *const[]){ __VA_ARGS__ }, \
		  ARRAY_LEN(((const char *const[]){ __VA_ARGS__ })))

/* Notes what each path in the guest's report is on the host. */
void bait_identify_paths(struct bait *bait, const struct readings *readings);
