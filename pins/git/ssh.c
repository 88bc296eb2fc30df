#include "pins/git/ssh.h"

#include <ctype.h>
#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/home.h"
#include "base/proc.h"
#include "base/url.h"

enum {
	QUOTED_BYTES = 400
};

#define SSH_OF(pointer, member) ((struct ssh *)((char *)(pointer)-offsetof(struct ssh, member)))

/* The command that the user has told git to run for ssh, or NULL. */
static const char *chosen_command(struct arena *arena)
{
	const char *command = getenv("GIT_SSH_COMMAND");
	git_config *config = NULL;
	git_buf value = { 0 };

	if (!command && git_config_open_default(&config) == 0 &&
	    git_config_get_string_buf(&value, config, "core.sshCommand") == 0)
		command = arena_strdup(arena, value.ptr);
	git_buf_dispose(&value);
	git_config_free(config);
	return command && command[0] ? command : NULL;
}

/* ssh takes ~ from the account and not from $HOME. They differ in many a CI job's container. */
static void add_home_options(struct arena *arena, struct strs *argv)
{
	static const char *const files[][2] = {
		{ "-F", "config" }, { "-i", "id_rsa" }, { "-i", "id_ecdsa" }, { "-i", "id_ed25519" }
	};
	const char *dir = home_expand(arena, "~/.ssh"),
		   *hosts = path_join(arena, dir, "known_hosts");
	const struct passwd *account = getpwuid(geteuid());

	if (account && strcmp(dir, path_join(arena, account->pw_dir, ".ssh")) == 0)
		return;
	ARRAY_EACH(file, files) {
		const char *path = path_join(arena, dir, (*file)[1]);

		if (file_exists(path))
			strs_add_all(arena, argv, WORDS((*file)[0], path));
	}
	if (file_exists(hosts))
		strs_add_all(arena, argv,
			     WORDS("-o", arena_printf(arena, "UserKnownHostsFile=\"%s\"", hosts)));
}

/* ssh must not take it for an option, and may hand it to a ProxyCommand's shell. */
static bool is_plain_name(const char *name)
{
	for (const char *at = name; *at; at++) {
		if (!isalnum((unsigned char)*at) && !strchr("._-+:@", *at))
			return false;
	}
	return name[0] && name[0] != '-';
}

static struct strs command_line(struct arena *arena, const struct url *url, const char *destination)
{
	const char *command = chosen_command(arena);
	const char *path = url->path + (text_after(url->path, "/~") != NULL);
	struct strs argv = { 0 };

	if (command) {
		strs_add_all(
			arena, &argv,
			WORDS("/bin/sh", "-c", arena_printf(arena, "%s \"$@\"", command), "ssh"));
	} else {
		strs_add_all(arena, &argv, WORDS("/usr/bin/env", "ssh"));
		add_home_options(arena, &argv);
	}
	/* With nobody to ask, a host that known_hosts lacks is refused. */
	strs_add_all(arena, &argv, WORDS("-o", "BatchMode=yes"));
	if (url->port)
		strs_add_all(arena, &argv, WORDS("-p", url->port));
	/* git-shell takes no other quoting. */
	path = text_replace(arena, text_replace(arena, path, "'", "'\\''"), "!", "'\\!'");
	strs_add_all(arena, &argv,
		     WORDS(destination, arena_printf(arena, "git-upload-pack '%s'", path)));
	return argv;
}

static int start(struct ssh *ssh, const char *address, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	AUTO(close_fd) int theirs = -1;
	const char *destination = "";
	struct url url;
	int ends[2];

	if (url_parse(&arena, address, &url) && url.path[0] && url.path[0] != '-')
		destination =
			url.user ? arena_printf(&arena, "%s@%s", url.user, url.host) : url.host;
	if (!is_plain_name(destination))
		return err_set(
			err, ERR_INPUT,
			"not an SSH address; write USER@HOST:PATH or ssh://USER@HOST:PORT/PATH");
	ssh->log = memfd_create("ssh", MFD_CLOEXEC);
	if (ssh->log < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return err_sys(err, "cannot start ssh");
	ssh->socket = ends[0];
	theirs = ends[1];
	return proc_attach(&(struct proc){ command_line(&arena, &url, destination).at,
					   (const char *const *)environ },
			   theirs, ssh->log, err);
}

/* libgit2 would only say that the stream ended. */
static int explain_end(struct ssh *ssh)
{
	AUTO(arena_free) struct arena arena = { 0 };
	char words[QUOTED_BYTES + 1] = "";
	struct strs lines;
	off_t size;

	close_fd(&ssh->socket);
	wait(NULL);
	size = lseek(ssh->log, 0, SEEK_END);
	if (ssh->failure.kind != ERR_NONE)
		return -1;
	if (pread(ssh->log, words, QUOTED_BYTES, size > QUOTED_BYTES ? size - QUOTED_BYTES : 0) <=
	    0)
		return err_set(&ssh->failure, ERR_HOST, "ssh ended early");
	lines = text_split(&arena, words, "\r\n");
	return err_set(&ssh->failure, ERR_HOST,
		       "%s; ssh must get in without a question, so add the host to known_hosts and "
		       "the key to ssh-agent",
		       strs_join(&arena, &lines, " "));
}

static int on_read(git_smart_subtransport_stream *stream, char *bytes, size_t size, size_t *count)
{
	struct ssh *ssh = SSH_OF(stream, stream);
	ssize_t got = read(ssh->socket, bytes, size);

	*count = got > 0 ? (size_t)got : 0;
	return got > 0 ? 0 : explain_end(ssh);
}

static int on_write(git_smart_subtransport_stream *stream, const char *bytes, size_t size)
{
	struct ssh *ssh = SSH_OF(stream, stream);

	return send(ssh->socket, bytes, size, MSG_NOSIGNAL) == (ssize_t)size ? 0 : explain_end(ssh);
}

static void on_stream_free(git_smart_subtransport_stream *stream)
{
	close_fd(&SSH_OF(stream, stream)->socket);
}

/* A fetch lists the refs, and then asks for objects in the same conversation. */
static int on_action(git_smart_subtransport_stream **out, git_smart_subtransport *transport,
		     const char *address, git_smart_service_t action)
{
	struct ssh *ssh = SSH_OF(transport, transport);

	*out = &ssh->stream;
	return action == GIT_SERVICE_UPLOADPACK_LS ? start(ssh, address, &ssh->failure) : 0;
}

static int on_close(git_smart_subtransport *transport)
{
	(void)transport;
	return 0;
}

static void on_free(git_smart_subtransport *transport)
{
	close_fd(&SSH_OF(transport, transport)->log);
}

static int on_create(git_smart_subtransport **out, git_transport *owner, void *context)
{
	(void)owner;
	*out = &((struct ssh *)context)->transport;
	return 0;
}

int ssh_register(struct ssh *ssh)
{
	static const char *const schemes[] = { "ssh", "git+ssh", "ssh+git" };

	*ssh = (struct ssh){
		.definition = { .callback = on_create, .param = ssh },
		.transport = { .action = on_action, .close = on_close, .free = on_free },
		.stream = { &ssh->transport, on_read, on_write, on_stream_free },
		.socket = -1,
		.log = -1,
	};
	ARRAY_EACH(scheme, schemes) {
		if (git_transport_register(*scheme, git_transport_smart, &ssh->definition) < 0)
			return -1;
	}
	return 0;
}
