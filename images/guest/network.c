#include "images/guest/network.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <stddef.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

enum {
	CONNECT_MICROSECONDS = 500000,
	MOST_INTERFACES = 32,
};

/* For a sandbox that denies netlink. It lists only those with an IPv4 address. */
static void report_interfaces_by_ioctl(void)
{
	struct ifreq all[MOST_INTERFACES];
	struct ifconf list = { sizeof all, .ifc_req = all };

	if (ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCGIFCONF, &list) < 0)
		return;
	for (size_t i = 0; i < (size_t)list.ifc_len / sizeof all[0]; i++) {
		if (!text_equal(all[i].ifr_name, "lo"))
			REPORT("probe", "interface", "value", all[i].ifr_name);
	}
}

void report_interfaces(void *unused)
{
	struct ifaddrs *all;

	(void)unused;
	if (getifaddrs(&all) < 0) {
		report_interfaces_by_ioctl();
		return;
	}
	for (const struct ifaddrs *one = all; one; one = one->ifa_next) {
		int family = one->ifa_addr ? one->ifa_addr->sa_family : AF_UNSPEC;

		if ((one->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP &&
		    (family == AF_INET || family == AF_INET6))
			REPORT("probe", "interface", "value", one->ifa_name);
	}
	freeifaddrs(all);
}

/* Returns "ok", or the name of the error. */
static const char *send_message(int type, const struct sockaddr *address, socklen_t size)
{
	int fd = socket(address->sa_family, type, 0);
	const char *result = result_name(fd);

	if (fd < 0)
		return result;
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){ 0, CONNECT_MICROSECONDS },
		   sizeof(struct timeval));
	result = result_name(connect(fd, address, size));
	if (text_equal(result, "ok") && write(fd, BAIT_MESSAGE, strlen(BAIT_MESSAGE)) < 0 &&
	    type == SOCK_DGRAM)
		result = result_name(-1);
	close(fd);
	return result;
}

static bool try_port(const char *protocol, int type, struct sockaddr_in address, uint64_t port)
{
	const char *result;

	address.sin_port = htons((uint16_t)port);
	result = send_message(type, (const struct sockaddr *)&address, sizeof address);
	REPORT("probe", protocol, "source",
	       address.sin_addr.s_addr == htonl(INADDR_LOOPBACK) ? "loopback" : "interface",
	       "result", result);
	return text_equal(result, "ok");
}

void report_listeners(void *hints)
{
	struct strs listeners = hints_named(hints, HINT_LISTENER);

	VEC_EACH(listener, &listeners) {
		struct sockaddr_in address = { AF_INET };
		const char *rest = *listener;

		address.sin_addr.s_addr = (in_addr_t)hint_take_number(&rest);
		if (try_port("tcp", SOCK_STREAM, address, hint_take_number(&rest)))
			return;
		try_port("udp", SOCK_DGRAM, address, hint_take_number(&rest));
	}
}

/* An abstract name starts with a NUL, which is given as "@". */
static const char *connect_unix(const char *name)
{
	struct sockaddr_un address = { AF_UNIX };
	size_t len = strlen(name);

	if (len >= sizeof address.sun_path)
		return "ENAMETOOLONG";
	memcpy(address.sun_path, name, len + 1);
	if (name[0] == '@')
		address.sun_path[0] = '\0';
	return send_message(SOCK_STREAM, (const struct sockaddr *)&address,
			    (socklen_t)(offsetof(struct sockaddr_un, sun_path) + len));
}

void report_unix_sockets(void *hints)
{
	const char *abstract = hint_named(hints, HINT_ABSTRACT);

	/* If it may connect, it is told that there is no such file. */
	REPORT("probe", "unix", "result", connect_unix("/pinlab-none"));
	if (abstract)
		REPORT("probe", "abstract", "result", connect_unix(abstract));
}

void report_bait_socket(void *path)
{
	REPORT("probe", "contact", "result", connect_unix(path));
}
