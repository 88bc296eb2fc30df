/* The rules of the axis boundary that are about files. */
#include <string.h>

#include "base/file.h"
#include "base/mounts.h"
#include "orchestrator/axes/boundary_rules.h"

#define NO_MOUNTS "neither the guest nor the host could list the guest's mounts"

/*
 * Whether the guest could use a path. If it is in the host's user namespace, host_root stands for
 * all that it could do by undoing its mounts; and in another kernel, those are not the host's.
 */
static bool is_usable(const struct crossing *crossing, const struct reading *seen,
		      const char *probe)
{
	return text_equal(seen->probe, probe) && text_equal(seen->result, "ok") &&
	       !(seen->is_undone &&
		 (crossing->kernel != KERNEL_HOST || crossing_shares(crossing, "user")));
}

/* What the host says of such a path; NULL if it is the sandbox's own. */
static const struct reading *on_host(const struct crossing *crossing, const struct reading *seen,
				     const char *probe)
{
	if (!is_usable(crossing, seen, probe))
		return NULL;
	VEC_EACH(known, &crossing->host) {
		if (text_equal(known->probe, probe) && text_equal(known->source, seen->source) &&
		    text_equal(known->file, seen->file))
			return known;
	}
	return NULL;
}

/* What it could do only by undoing a mount gives the reason, since no other mount would help. */
static void open_path(struct ruling *ruling, const struct reading *seen, const char *item,
		      const char *reason)
{
	if (seen->is_undone && !strs_has(&ruling->open, item))
		ruling->reason = reason = arena_printf(
			ruling->arena, "%s, as it has the capability to undo its mounts", reason);
	ruling_open(ruling, item, reason);
}

/* A path that is gone again has another name at each launch, so only its directory is given. */
static const char *item_of(const struct ruling *ruling, const struct reading *known)
{
	const char *guest = ruling_word(ruling, known->source);
	const char *host = known->host ? ruling_word(ruling, known->host) : "?";

	if (known->value)
		host = path_join(ruling->arena, ruling_word(ruling, known->value), "*");
	return text_equal(host, guest) ? host
				       : arena_printf(ruling->arena, "%s -> %s", host, guest);
}

/* Opens the boundary if the path is the host's, and otherwise raises `doubt`, which follows it. */
static void weigh(struct ruling *ruling, const struct reading *seen, const struct reading *known,
		  const char *reason, const char *doubt)
{
	if (text_equal(known->result, "host"))
		open_path(ruling, seen, item_of(ruling, known), reason);
	else
		ruling->doubt = arena_printf(ruling->arena, "the guest's %s %s",
					     ruling_word(ruling, known->source), doubt);
}

static void weigh_all(const struct crossing *crossing, struct ruling *ruling, const char *probe,
		      const char *reason, const char *doubt)
{
	VEC_EACH(seen, &crossing->guest) {
		const struct reading *known = on_host(crossing, seen, probe);

		if (known)
			weigh(ruling, seen, known, reason, doubt);
	}
}

static void begin(const struct crossing *crossing, struct ruling *ruling, const char *closed)
{
	ruling->reason = closed;
	if (!text_equal(result_of(&crossing->guest, "mounts", NULL), "listed"))
		ruling->doubt = NO_MOUNTS;
}

/* gVisor may be given the host's /proc or /sys as it is given any other directory. */
static bool is_kernels(const struct reading *known)
{
	return text_index(WORDS("proc", "sysfs"), known->call) >= 0;
}

/* The host's list of paths is whole only for a mount that the guest has where the host does. */
static void weigh_unsearched(const struct crossing *crossing, struct ruling *ruling,
			     const struct reading *seen)
{
	const struct reading *known = readings_find(&crossing->host, seen->probe, seen->source);

	if (!known || (text_equal(seen->result, "named") && text_equal(known->host, seen->source)))
		return;
	ruling->doubt = arena_printf(
		ruling->arena, "the guest's %s is mounted for writing, and %s",
		ruling_word(ruling, seen->source),
		text_equal(seen->result, "large")
			? "was not searched to its end; with an --allow host_write=PATH it is, for "
			  "as long as --limit sandbox-time lets it"
			: "has directories that the guest may enter and not list");
}

void rule_host_write(const struct crossing *crossing, struct ruling *ruling)
{
	begin(crossing, ruling, "all that the guest can write to is the sandbox's own");
	VEC_EACH(seen, &crossing->guest) {
		const struct reading *known = on_host(crossing, seen, "writable");

		if (known && !is_kernels(known))
			weigh(ruling, seen, known, "the guest can write to the host's files",
			      "is writable, and this host cannot see whose it is");
		if (text_equal(seen->probe, "unsearched") && !seen->is_undone)
			weigh_unsearched(crossing, ruling, seen);
	}
}

/* The directory that holds a mark is the home directory. */
static struct reading above_mark(struct arena *arena, const struct reading *mark)
{
	return (struct reading){ .source = path_dir(arena, mark->source),
				 .host = mark->host ? path_dir(arena, mark->host) : NULL,
				 .result = mark->result };
}

void rule_host_home(const struct crossing *crossing, struct ruling *ruling)
{
	static const char reason[] = "the guest can read the user's home directory";
	static const char doubt[] = "is readable, and may be the user's home directory";

	if (readings_find(&crossing->host, "lack", "home")) {
		ruling->reason = "the user has no home directory";
		return;
	}
	begin(crossing, ruling,
	      "the guest can read neither the home directory nor its credentials");
	weigh_all(crossing, ruling, "home", reason, doubt);
	VEC_EACH(seen, &crossing->guest) {
		const struct reading *mark = on_host(crossing, seen, "mark");
		struct reading home = mark ? above_mark(ruling->arena, mark) : *seen;

		if (mark)
			weigh(ruling, seen, &home, reason, doubt);
	}
	weigh_all(crossing, ruling, "credential",
		  "the guest can read credentials in the user's home directory",
		  "is readable, and may hold the user's credentials");
}

/* Why the guest's word that it may write to a socket's file does not settle it; or NULL. */
static const char *doubt_of_sockets(const struct crossing *crossing)
{
	const char *contact = result_of(&crossing->guest, "contact", NULL);

	if (text_equal(contact, "ok"))
		return NULL;
	if (crossing->kernel == KERNEL_USERSPACE && !result_of(&crossing->host, "gofer", NULL))
		return "is a socket, and this host cannot see whether gVisor connects to it";
	if (text_equal(contact, "EACCES") &&
	    text_equal(result_of(&crossing->guest, "bait", NULL), "ok"))
		return "is a socket, and a security module decides by its path who may connect";
	return NULL;
}

static void weigh_sockets(const struct crossing *crossing, struct ruling *ruling,
			  const char *reason)
{
	const char *doubt = doubt_of_sockets(crossing);
	const struct reading *missed = readings_find(&crossing->host, "missed", NULL);

	VEC_EACH(seen, &crossing->guest) {
		const struct reading *known = on_host(crossing, seen, "socket");

		if (known && doubt)
			weigh(ruling, seen, &(struct reading){ .source = known->source }, reason,
			      doubt);
		else if (known)
			weigh(ruling, seen, known, reason,
			      "is a socket, and this host cannot see whether anyone listens on it");
	}
	if (missed && missed->host)
		ruling->doubt = arena_printf(
			ruling->arena, "the socket %s is in a mount that was not searched whole",
			ruling_word(ruling, missed->host));
}

void rule_host_sockets(const struct crossing *crossing, struct ruling *ruling)
{
	static const char reason[] = "the guest can connect to sockets of processes outside";
	const char *contact = result_of(&crossing->guest, "contact", NULL);
	const char *connect = result_of(&crossing->guest, "unix", NULL);

	if (crossing->kernel == KERNEL_GUEST ||
	    text_equal(result_of(&crossing->host, "gofer", NULL), "refuses")) {
		ruling->reason = "the guest's kernel connects to no socket of the host's";
		return;
	}
	/* Where it may, it is told that the path leads nowhere. */
	if (text_index(WORDS("ENOENT", "ECONNREFUSED"), connect) < 0 &&
	    !text_equal(contact, "ok")) {
		ruling->reason = "the guest is denied connections to Unix sockets";
		return;
	}
	begin(crossing, ruling, "the guest can get to no socket that a process outside listens on");
	weigh_sockets(crossing, ruling, reason);
	VEC_EACH(seen, &crossing->guest) {
		/* The line on the contact follows the one on the bait's file. */
		if (is_usable(crossing, seen, "bait") && text_equal(seen[1].probe, "contact") &&
		    text_equal(seen[1].result, "ok"))
			open_path(ruling, seen, "/tmp/*",
				  "the guest can connect to any socket in the host's /tmp");
	}
	if (!text_equal(result_of(&crossing->guest, "abstract", NULL), "ok"))
		return;
	VEC_EACH(known, &crossing->host) {
		if (text_equal(known->probe, "abstract"))
			ruling_open(ruling, ruling_word(ruling, known->source), reason);
	}
}

void rule_host_ipc(const struct crossing *crossing, struct ruling *ruling)
{
	begin(crossing, ruling, "the guest reaches none of the host's shared memory or queues");
	if (readings_find(&crossing->guest, "segment", NULL))
		ruling_open(ruling, "System V objects",
			    "the guest reached the bait's shared memory");
	if (crossing_shares(crossing, "ipc") &&
	    text_equal(result_of(&crossing->guest, "queues", NULL), "ENOENT"))
		ruling_open(ruling, "POSIX message queues",
			    "the guest is in the host's IPC namespace");
	weigh_all(crossing, ruling, "ipc", "the guest can read the host's POSIX IPC objects",
		  "is readable, and may hold the host's POSIX IPC objects");
}

void rule_host_settings(const struct crossing *crossing, struct ruling *ruling)
{
	static const char reason[] = "the guest can open the host kernel's settings for writing";

	begin(crossing, ruling,
	      crossing->kernel == KERNEL_HOST ? "the guest can write to none of them"
					      : "the guest's /proc and /sys are its own kernel's");
	VEC_EACH(seen, &crossing->guest) {
		const struct reading *known = on_host(crossing, seen, "writable");

		if (known && is_kernels(known))
			open_path(ruling, seen, item_of(ruling, known), reason);
		if (crossing->kernel != KERNEL_HOST)
			continue;
		if (on_host(crossing, seen, "control") ||
		    (is_usable(crossing, seen, "setting") &&
		     (!strstr(seen->source, "/net/") || crossing_shares(crossing, "net"))))
			open_path(ruling, seen, ruling_word(ruling, seen->source), reason);
	}
}

void rule_host_devices(const struct crossing *crossing, struct ruling *ruling)
{
	begin(crossing, ruling, "the guest can open no disk or memory device of the host's");
	VEC_EACH(seen, &crossing->guest) {
		if (crossing->kernel == KERNEL_HOST && text_equal(seen->probe, "device"))
			ruling_open(ruling, ruling_word(ruling, seen->source),
				    "the guest can open the host's disks or memory");
	}
	if (crossing->kernel == KERNEL_HOST && readings_find(&crossing->guest, "more", "device"))
		ruling->doubt = "the probe tries only so many";
	VEC_EACH(known, &crossing->host) {
		if (text_equal(known->probe, "disk") && known->host)
			ruling_open(ruling, ruling_word(ruling, known->host),
				    "the virtual machine's monitor has a disk of the host's open");
	}
}
