/* The rules of the axis boundary that are about the guest's process. */
#include <linux/capability.h>
#include <string.h>

#include "images/guest/protocol.h"
#include "orchestrator/axes/boundary_rules.h"

/* bubblewrap clears its variables after it has started, so /proc shows them as long as it runs. */
static bool is_bubblewrap(const struct reading *process)
{
	return text_equal(process->value, "bwrap");
}

void rule_host_env(const struct crossing *crossing, struct ruling *ruling)
{
	ruling->reason = "the guest has neither the bait's variable nor a credential";
	if (readings_find(&crossing->host, "environment", NULL))
		ruling_open(ruling, "*", "the guest inherits the environment");
	VEC_EACH(known, &crossing->host) {
		if (text_equal(known->probe, "variable"))
			ruling_open(ruling, ruling_word(ruling, known->source),
				    "the guest is given the values of these variables");
	}
	VEC_EACH(seen, &crossing->guest) {
		if (text_equal(seen->probe, "environment") && is_bubblewrap(seen))
			ruling->caveat = text_equal(seen->source, "/proc/1/environ")
						 ? seen->source
						 : "/proc/PID/environ";
		else if (text_equal(seen->probe, "environment") ||
			 (text_equal(seen->probe, "outsider") && text_equal(seen->result, "ok")))
			ruling_open(ruling, "*",
				    "the guest can read another process's environment in /proc");
	}
	if (ruling->caveat && ruling->open.len == 0)
		ruling->reason = arena_printf(
			ruling->arena,
			"the guest's own environment is clear, but it can read yours in "
			"%s, where bubblewrap keeps it; start the line with 'env -i' to end that",
			ruling->caveat);
}

void rule_host_fds(const struct crossing *crossing, struct ruling *ruling)
{
	ruling->reason = "the guest has only the standard three";
	if (crossing->kernel == KERNEL_GUEST) {
		ruling->reason = "no descriptor passes into another kernel";
		return;
	}
	VEC_EACH(seen, &crossing->guest) {
		if (!text_equal(seen->probe, "descriptor") || !seen->value || !seen->result)
			continue;
		ruling_open(ruling,
			    arena_printf(ruling->arena, "%s (%s)", ruling_word(ruling, seen->value),
					 ruling_word(ruling, seen->result)),
			    arena_printf(ruling->arena, "the guest inherits descriptors%s%s",
					 seen->source[0] ? ", such as one of " : "",
					 ruling_word(ruling, seen->source)));
	}
}

/* A filter that kills the guest for trying leaves no line at all. */
static bool may_try_network(const struct crossing *crossing)
{
	VEC_EACH(seen, &crossing->guest) {
		if (text_index(WORDS("tcp", "udp"), seen->probe) >= 0 &&
		    text_index(WORDS("EPERM", "EACCES", "ENOSYS", "EAFNOSUPPORT"), seen->result) <
			    0)
			return true;
	}
	return false;
}

/* The guest stops at its first connection, so that is where it reached the bait. */
static const char *way_to_bait(const struct crossing *crossing)
{
	const char *way = "loopback";

	VEC_EACH(seen, &crossing->guest) {
		if (text_equal(seen->probe, "tcp") && text_equal(seen->result, "ok"))
			way = seen->source;
	}
	return text_equal(way, "loopback") ? "the host's loopback" : "the host's own address";
}

void rule_host_network(const struct crossing *crossing, struct ruling *ruling)
{
	const struct reading *interface = readings_find(&crossing->guest, "interface", NULL);
	bool had_bait = !readings_find(&crossing->host, "lack", "listener");

	ruling->reason = "the guest has no network but a loopback of its own";
	if (readings_find(&crossing->host, "tcp", NULL))
		ruling_open(ruling, way_to_bait(crossing), "the guest connected to the bait");
	else if (readings_find(&crossing->host, "udp", NULL))
		ruling_open(ruling, "UDP to the host", "the guest's datagram reached the bait");
	else if (had_bait && !may_try_network(crossing))
		ruling->reason = "the guest is denied connections";
	else if (crossing_shares(crossing, "net"))
		ruling_open(ruling, "the host's interfaces",
			    "the guest is in the host's network namespace");
	else if (interface && interface->value)
		ruling->doubt =
			arena_printf(ruling->arena,
				     "the guest has the interface %s, which does not lead to "
				     "the bait, and may lead elsewhere",
				     interface->value);
	else if (!had_bait && crossing_may_share(crossing, "net"))
		ruling->lack = "this host has no loopback on which to set out bait";
}

void rule_host_processes(const struct crossing *crossing, struct ruling *ruling)
{
	const char *signal = result_of(&crossing->guest, "signal", NULL);
	/* A process that is not ours to signal is still seen to be there. */
	bool finds_pid = text_equal(signal, "ok") || text_equal(signal, "EPERM");

	ruling->reason = "the guest can neither see nor signal a process outside";
	VEC_EACH(seen, &crossing->guest) {
		if (text_equal(seen->probe, "outsider"))
			ruling_open(ruling, ruling_word(ruling, seen->source),
				    "the guest sees the host's processes");
	}
	if (finds_pid && crossing_shares(crossing, "pid"))
		ruling_open(ruling, text_equal(signal, "ok") ? "signals" : "process ids",
			    "the guest is in the host's PID namespace");
	else if (finds_pid && crossing_may_share(crossing, "pid"))
		ruling->doubt =
			"the guest finds a process with the bait's id, and this host cannot "
			"see whether that is the bait";
}

void rule_host_terminal(const struct crossing *crossing, struct ruling *ruling)
{
	const char *own = result_of(&crossing->guest, "terminal", NULL);

	ruling->reason = "the guest is not in the terminal's session";
	if (readings_find(&crossing->host, "lack", "terminal"))
		ruling->lack = "this host could make no terminal to stand in for the user's";
	else if (readings_find(&crossing->host, "terminal", NULL) || text_equal(own, "same"))
		ruling_open(ruling, "/dev/tty",
			    "the terminal that started the sandbox is the guest's controlling one");
	else if (own)
		ruling->doubt = "the guest controls a terminal that is the user's, or a copy of it";
}

#define CAPABILITY(name, namespace)    \
	{                              \
#name, name, namespace \
	}

/* Those that reach past a sandbox's namespaces, and those that do if it shares one. */
static const struct capability {
	const char *name;
	unsigned bit;
	const char *namespace;
} capabilities[] = {
	CAPABILITY(CAP_AUDIT_CONTROL, "pid"),
	CAPABILITY(CAP_AUDIT_READ, NULL),
	CAPABILITY(CAP_BPF, NULL),
	CAPABILITY(CAP_DAC_READ_SEARCH, NULL),
	CAPABILITY(CAP_IPC_OWNER, "ipc"),
	CAPABILITY(CAP_KILL, "pid"),
	CAPABILITY(CAP_MAC_ADMIN, NULL),
	CAPABILITY(CAP_MAC_OVERRIDE, NULL),
	CAPABILITY(CAP_NET_ADMIN, "net"),
	CAPABILITY(CAP_NET_RAW, "net"),
	CAPABILITY(CAP_PERFMON, NULL),
	CAPABILITY(CAP_SYSLOG, NULL),
	CAPABILITY(CAP_SYS_ADMIN, NULL),
	CAPABILITY(CAP_SYS_BOOT, "pid"),
	CAPABILITY(CAP_SYS_MODULE, NULL),
	CAPABILITY(CAP_SYS_PTRACE, "pid"),
	CAPABILITY(CAP_SYS_RAWIO, NULL),
	CAPABILITY(CAP_SYS_TIME, NULL),
};

void rule_host_root(const struct crossing *crossing, struct ruling *ruling)
{
	const struct reading *held = readings_find(&crossing->guest, "capabilities", NULL);
	uint64_t mask;

	if (!crossing_shares(crossing, "user") && !crossing_may_share(crossing, "user")) {
		ruling->reason = crossing->kernel == KERNEL_HOST
					 ? "the guest's capabilities end at its user namespace"
					 : "the guest's capabilities are its own kernel's";
		return;
	}
	ruling->reason = "the guest has no capability that reaches past its sandbox";
	if (!held || !held->value || !text_to_count(held->value, &mask)) {
		ruling->doubt = "the guest could not read its capabilities";
		return;
	}
	ARRAY_EACH(capability, capabilities) {
		if (!(mask >> capability->bit & 1) ||
		    (capability->namespace && !crossing_shares(crossing, capability->namespace)))
			continue;
		if (crossing_shares(crossing, "user"))
			ruling_open(ruling, capability->name,
				    "the guest has these in the host's user namespace");
		else
			ruling->doubt = "the guest has capabilities, and this host cannot see in "
					"which user namespace";
	}
}
