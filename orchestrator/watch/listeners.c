#include "orchestrator/watch/listeners.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/privilege.h"

/* Each of gVisor's sandboxes has one while it runs, and hangs up on all but its owner. */
#define GVISOR_CONTROL "@runsc-sandbox."

enum {
	ACCEPTS_CONNECTIONS = 1 << 16,
	FIELDS_BEFORE_NAME = 7,
	AUTOBIND_DIGITS = 5,
	SSH_SUFFIX_LENGTH = 16,
};

/*
 * "Num: RefCount Protocol Flags Type St Inode Name". NULL unless it takes connections or
 * datagrams. A name that the kernel chose is only a client's address for replies.
 */
static const char *listeners_name(struct arena *arena, const char *line)
{
	struct strs fields = text_split(arena, line, " ");

	if (fields.len <= FIELDS_BEFORE_NAME)
		return NULL;
	for (int i = 0; i < FIELDS_BEFORE_NAME; i++) {
		line += strcspn(line, " ");
		line += strspn(line, " ");
	}
	if (strtoul(fields.at[3], NULL, 16) & ACCEPTS_CONNECTIONS)
		return line;
	return strtoul(fields.at[4], NULL, 16) == SOCK_DGRAM &&
			       !(line[0] == '@' &&
				 text_is_hex(line + 1, AUTOBIND_DIGITS, AUTOBIND_DIGITS))
		       ? line
		       : NULL;
}

static bool is_socket(const char *path, struct stat *st)
{
	return stat(path, st) == 0 && S_ISSOCK(st->st_mode);
}

/* It was bound in its owner's working directory, and the table does not say whose it is. */
static struct listener locate_relative(struct arena *arena, const char *name)
{
	struct pids all = procfs_all(arena);
	struct stat st;

	VEC_EACH(pid, &all) {
		const char *path = procfs_path(arena, *pid, path_join(arena, "cwd", name));

		if (is_socket(path, &st))
			return (struct listener){ name, path_resolve(arena, path), st };
	}
	return (struct listener){ name };
}

/* `pid` is a process in its network namespace, which is likely to have its mounts too. */
static struct listener locate(struct arena *arena, pid_t pid, const char *name)
{
	const char *suffix = strrchr(path_base(name), '.');
	struct stat here, there;
	bool is_there;

	if (name[0] != '/')
		return name[0] == '@' ? (struct listener){ name } : locate_relative(arena, name);
	is_there = is_socket(procfs_path(arena, pid, arena_printf(arena, "root%s", name)), &there);
	if (is_socket(name, &here) && (!is_there || file_is_same(&here, &there)))
		return (struct listener){ name, path_resolve(arena, name), here };
	if (is_there)
		return (struct listener){ name, name, there };
	/* ssh binds its control socket under a temporary name, and then links it into place. */
	if (suffix && strlen(suffix + 1) == SSH_SUFFIX_LENGTH)
		return locate(arena, pid, arena_copy(arena, name, (size_t)(suffix - name)));
	return (struct listener){ name };
}

static void add_namespace(struct arena *arena, pid_t pid, struct listeners *listeners)
{
	struct strs lines = text_split(arena, procfs_read(arena, pid, "net/unix"), "\n");

	VEC_EACH(line, &lines) {
		const char *name = listeners_name(arena, *line);

		if (name &&
		    (name[0] != '@' || (pid == getpid() && !text_after(name, GVISOR_CONTROL))))
			*VEC_PUSH(arena, listeners) = locate(arena, pid, name);
	}
}

struct listeners listeners_list(struct arena *arena)
{
	AUTO(privilege_lower) bool root = privilege_raise();
	struct pids all = procfs_all(arena);
	struct listeners listeners = { 0 };
	struct map seen = { 0 }; /* each namespace's table has an inode of its own */

	for (size_t i = 0; i <= all.len; i++) {
		pid_t pid = i == 0 ? getpid() : all.at[i - 1];
		const char *table;
		struct stat st;

		if (stat(procfs_path(arena, pid, "net/unix"), &st) < 0 ||
		    map_get(&seen, table = arena_printf(arena, "%ju", (uintmax_t)st.st_ino)))
			continue;
		map_put(arena, &seen, table, arena);
		add_namespace(arena, pid, &listeners);
	}
	return listeners;
}
