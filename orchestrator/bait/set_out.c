/* Before the launch: the bait itself. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <inttypes.h>
#include <net/if.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"
#include "images/guest/protocol.h"
#include "orchestrator/bait/bait.h"

enum {
	MOST_ADDRESSES = 4,
	BACKLOG = 16,
};

bool bait_is_named(const char *socket)
{
	const char *marker = text_after(socket, "/tmp/" PATH_MARKER);

	marker = marker ? marker : text_after(socket, "@" PATH_MARKER);
	return marker && strspn(marker, "0123456789abcdef") == PATH_MARKER_DIGITS &&
	       text_index(WORDS("", "/socket"), marker + PATH_MARKER_DIGITS) >= 0;
}

static int listen_at(int type, const void *address, size_t size)
{
	int fd = socket(((const struct sockaddr *)address)->sa_family,
			type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd >= 0 && (bind(fd, address, (socklen_t)size) < 0 ||
			(type == SOCK_STREAM && listen(fd, BACKLOG) < 0)))
		close_fd(&fd);
	return fd;
}

static unsigned port_of(int fd)
{
	struct sockaddr_in address = { 0 };

	getsockname(fd, (struct sockaddr *)&address, &(socklen_t){ sizeof address });
	return ntohs(address.sin_port);
}

static void hint_listener(struct bait *bait, in_addr_t address)
{
	bait_hint(bait, HINT_LISTENER,
		  arena_printf(&bait->box->arena, "%u %u %u", address, port_of(bait->tcp),
			       port_of(bait->udp)));
}

static void hint_own_addresses(struct bait *bait)
{
	struct ifaddrs *all;
	size_t count = 0;

	if (getifaddrs(&all) < 0)
		return;
	for (const struct ifaddrs *one = all; one && count < MOST_ADDRESSES; one = one->ifa_next) {
		const struct sockaddr_in *address = (const void *)one->ifa_addr;

		if (!address || address->sin_family != AF_INET ||
		    (one->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP)
			continue;
		hint_listener(bait, address->sin_addr.s_addr);
		count++;
	}
	freeifaddrs(all);
}

/*
 * The bait listens beyond the loopback only for a guest that has a network of its own. For a guest
 * that may be on another machine, any address may be a stranger's.
 */
static void set_out_listeners(struct bait *bait)
{
	const struct survey *survey = bait->box->survey;
	bool is_routed = survey->has_interface && !survey->shares_network;
	struct sockaddr_in address = { AF_INET,
				       0,
				       { htonl(is_routed ? INADDR_ANY : INADDR_LOOPBACK) } };

	if (survey->is_hidden && bait->box->driver->kernel != KERNEL_HOST)
		return;
	bait->tcp = listen_at(SOCK_STREAM, &address, sizeof address);
	bait->udp = listen_at(SOCK_DGRAM, &address, sizeof address);
	if (bait->tcp < 0 || bait->udp < 0) {
		NOTE(bait, "probe", "lack", "source", "listener");
		return;
	}
	hint_listener(bait, htonl(INADDR_LOOPBACK));
	if (is_routed)
		hint_own_addresses(bait);
}

static int listen_unix(const char *name)
{
	struct sockaddr_un address = { AF_UNIX };

	strncpy(address.sun_path, name, sizeof address.sun_path - 1);
	if (name[0] == '@')
		address.sun_path[0] = '\0';
	return listen_at(SOCK_STREAM, &address,
			 offsetof(struct sockaddr_un, sun_path) + strlen(name));
}

/* In /tmp, where a session's own sockets are: those of X11, tmux and ssh-agent. */
static void set_out_sockets(struct bait *bait)
{
	struct sandbox *box = bait->box;
	const char *abstract = arena_printf(&box->arena, "@%s", path_base(box->dir));
	struct err ignored;
	const char *dir = janitor_make_dir(&box->arena, &box->janitor, box->dir, "/tmp", &ignored);
	const char *path = dir ? path_join(&box->arena, dir, "socket") : NULL;

	if (path && (bait->socket = listen_unix(path)) >= 0 && chmod(path, 0777) == 0)
		bait_seek(bait, "bait", path);
	if ((bait->abstract = listen_unix(abstract)) >= 0)
		bait_hint(bait, HINT_ABSTRACT, abstract);
}

/* It is removed at once, and so lasts only as long as we have it attached. Its size tells it. */
static void set_out_segment(struct bait *bait)
{
	size_t size = 1 + strtoul(digest_random().hex + DIGEST_HEX_LEN - 5, NULL, 16);
	int id = shmget(IPC_PRIVATE, size, 0644);
	void *segment = id < 0 ? NULL : shmat(id, NULL, SHM_RDONLY);

	if (id < 0)
		return;
	shmctl(id, IPC_RMID, NULL);
	bait->segment = (intptr_t)segment == -1 ? NULL : segment;
	bait_hint(bait, HINT_SEGMENT, arena_printf(&bait->box->arena, "%d %zu", id, size));
}

static void set_out_terminal(struct bait *bait)
{
	struct terminal *terminal = &bait->box->terminal;
	struct err ignored;

	if (!terminal->is_open && terminal_open(terminal, &ignored) < 0)
		NOTE(bait, "probe", "lack", "source", "terminal");
	else
		bait_hint(bait, HINT_TERMINAL,
			  arena_printf(&bait->box->arena, "%ju %u %u", (uintmax_t)terminal->device,
				       terminal->size.ws_xpixel, terminal->size.ws_ypixel));
}

/* Whether a wrapper is handed a descriptor is its caller's doing, so only the control gets one. */
static void set_out_descriptor(struct bait *bait)
{
	if (!bait->box->driver->is_control)
		return;
	bait->descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
	bait->box->passed_fd = bait->descriptor;
	NOTE(bait, "probe", "control");
}

static void take_back(void *context)
{
	struct bait *bait = context;
	int *const descriptors[] = { &bait->tcp, &bait->udp, &bait->socket, &bait->abstract,
				     &bait->descriptor };

	ARRAY_EACH(fd, descriptors)
		close_fd(*fd);
	if (bait->segment)
		shmdt(bait->segment);
	buf_free(&bait->seen);
}

int bait_set_out(struct sandbox *box, struct request *request, struct err *err)
{
	struct arena *arena = &box->arena;
	const char *user_namespace = procfs_link(arena, getpid(), "ns/user");
	struct bait *bait = ARENA_NEW(arena, struct bait);

	*bait = (struct bait){ box, { bait, .paused = bait_look }, .tcp = -1, -1, -1, -1, -1 };
	box->bait = bait;
	box->take_back = take_back;
	box->watcher = &bait->watcher;
	if (janitor_start(&box->janitor, box->dir, err) < 0)
		return -1;
	bait->key = arena_strdup(arena, digest_random().hex);
	bait_hint(bait, HINT_KEY, bait->key);
	bait_hint(bait, HINT_SECONDS, arena_printf(arena, "%" PRId64, bait_search_seconds(box)));
	bait_hint(bait, HINT_USER_NAMESPACE, user_namespace ? user_namespace : "");
	bait_hint(bait, HINT_PROCESS,
		  arena_printf(arena, "%d %s", box->janitor.pid, box->janitor.name));
	strs_add(arena, &box->passed_env, BAIT_VARIABLE "=1");
	set_out_descriptor(bait);
	set_out_terminal(bait);
	set_out_segment(bait);
	set_out_listeners(bait);
	if (box->driver->kernel !=
	    KERNEL_GUEST) /* a socket's file leads nowhere in another kernel */
		set_out_sockets(bait);
	bait_hint_files(bait);
	box->secrets.key = strs_join(arena, &bait->hints, ",");
	request->input = arena_printf(arena, "%s\n", box->secrets.key);
	return 0;
}
