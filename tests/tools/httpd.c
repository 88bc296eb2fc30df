/*
 * usage: httpd DIR
 * Serves DIR on a free loopback port, which it prints. Each request is logged to stderr as
 * "PATH RANGE-START BODY". The first part of a path chooses a fault:
 *   /ok/       none                         /redirect/  302 to /ok/
 *   /cut/      the first reply stops half way
 *   /norange/  the same, and Range is ignored
 *   /busy/     the first reply is 429       /broken/    always 500
 *   /stall/    half the bytes, then silence /wrong/     one byte is changed
 *   /v2/       401 without the token that /ok/token gives
 *   /login/    401 without the login user:s3cret
 *   /paged/    a request whose body has a "page_token" gets the file PATH.next
 *   /away/     302 to /ok/ on elsewhere.invalid, which only a proxy can reach
 *   /aside/    302 to /login/ on localhost
 *   /lease/    401 without the last token that /grant/ gave, which is good for one request;
 *              and the first half of a blob is all that one reply holds
 * It answers as a proxy in the same way, and serves each NAME.git by git's smart protocol.
 */
#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/proc.h"

struct request {
	int fd;
	const char *host, *fault, *file, *query, *body;
	size_t start;
	bool is_first, has_token, has_login;
	size_t lease; /* the number of the token to grant, or of the good one that it has; or 0 */
};

struct server {
	struct arena arena;
	struct strs seen;
	size_t lease; /* the token that is still good, or 0 */
};

static bool has(const struct request *request, const char *fault)
{
	return text_equal(request->fault, fault);
}

static void refuse(const struct request *request, int status, const char *header)
{
	dprintf(request->fd, "HTTP/1.1 %d No\r\n%sConnection: close\r\nContent-Length: 0\r\n\r\n",
		status, header);
}

static void send_file(const struct request *request, struct buf *file)
{
	size_t start = has(request, "norange") || request->start > file->len ? 0 : request->start;
	size_t size = file->len - start;
	bool cut = request->is_first && (has(request, "cut") || has(request, "norange"));
	struct err ignored;

	cut |= has(request, "lease") && start == 0 && strstr(request->file, "/blobs/");
	if (has(request, "wrong") && size > 0)
		file->data[start] ^= 1;
	dprintf(request->fd, "HTTP/1.1 %d OK\r\nConnection: close\r\nContent-Length: %zu\r\n",
		start ? 206 : 200, size);
	if (start)
		dprintf(request->fd, "Content-Range: bytes %zu-%zu/%zu\r\n", start, file->len - 1,
			file->len);
	dprintf(request->fd, "\r\n");
	file_write_all(request->fd, buf_text(file) + start,
		       cut || has(request, "stall") ? size / 2 : size, &ignored);
	if (has(request, "stall"))
		pause();
}

static void send_git(struct arena *arena, const struct request *request, const char *suffix)
{
	const char *dir = arena_copy(arena, request->file, (size_t)(suffix - request->file) + 4);
	bool lists = text_ends_with(request->file, "/info/refs");
	const char *greeting = lists ? "001e# service=git-upload-pack\n0000" : "";
	struct proc git = { WORDS("/usr/bin/env", "git", "upload-pack", "--stateless-rpc",
				  lists ? "--advertise-refs" : "--no-strict", dir),
			    (const char *const *)environ, .input = request->body };
	AUTO(output_free) struct output output = { 0 };
	struct err ignored;

	signal(SIGCHLD, SIG_DFL);
	if (proc_run(&git, &output, &ignored) < 0) {
		refuse(request, 404, "");
		return;
	}
	dprintf(request->fd,
		"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %zu\r\n"
		"Content-Type: application/x-git-upload-pack-%s\r\n\r\n%s",
		strlen(greeting) + output.out.len, lists ? "advertisement" : "result", greeting);
	file_write_all(request->fd, output.out.data, output.out.len, &ignored);
}

static void redirect(struct arena *arena, const struct request *request, const char *base)
{
	refuse(request, 302,
	       arena_printf(arena, "Location: %s/%s%s\r\n", base, request->file + 2,
			    request->query));
}

static void ask_for_token(struct arena *arena, const struct request *request, const char *realm)
{
	refuse(request, 401,
	       arena_printf(
		       arena,
		       "WWW-Authenticate: Bearer realm=\"http://%s/%s/token\",service=\"test\"\r\n",
		       request->host, realm));
}

static void answer(struct arena *arena, const struct request *request)
{
	AUTO(buf_free) struct buf file = { 0 };
	struct err ignored;

	if (has(request, "grant"))
		buf_printf(&file, "{\"token\": \"lease%zu.\", \"expires_in\": 300}",
			   request->lease);
	if (has(request, "redirect"))
		redirect(arena, request, "/ok");
	else if (has(request, "away"))
		redirect(arena, request, "http://elsewhere.invalid/ok");
	else if (has(request, "aside"))
		redirect(arena, request,
			 arena_printf(arena, "http://localhost%s/login",
				      strchr(request->host, ':')));
	else if (has(request, "busy") && request->is_first)
		refuse(request, 429, "Retry-After: 1\r\n");
	else if (has(request, "v2") && !request->has_token)
		ask_for_token(arena, request, "ok");
	else if (has(request, "lease") && !request->lease)
		ask_for_token(arena, request, "grant");
	else if (has(request, "login") && !request->has_login)
		refuse(request, 401, "WWW-Authenticate: Basic realm=\"test\"\r\n");
	else if (has(request, "broken"))
		refuse(request, 500, "");
	else if (strstr(request->file, ".git/") && !strstr(request->file, ".."))
		send_git(arena, request, strstr(request->file, ".git/"));
	else if (file.len == 0 && (strstr(request->file, "..") ||
				   file_read(request->file, NULL, &file, &ignored) < 0))
		refuse(request, 404, "");
	else
		send_file(request, &file);
}

/* Reads until the head, and any body that it announces, have arrived. */
static const char *receive(int fd, struct buf *text)
{
	char block[4096];
	ssize_t got;

	while ((got = read(fd, block, sizeof block)) > 0) {
		const char *end, *length;

		buf_add(text, block, (size_t)got);
		end = strstr(text->data, "\r\n\r\n");
		length = strcasestr(text->data, "Content-Length: ");
		if (end && (!length || strlen(end + 4) >= strtoul(strchr(length, ' '), NULL, 10)))
			return end + 4;
	}
	return NULL;
}

static size_t lease_of(struct server *server, const struct request *request, const char *text)
{
	size_t lease = server->lease;

	if (has(request, "grant"))
		return server->lease = server->seen.len;
	if (!strstr(text, arena_printf(&server->arena, "Authorization: Bearer lease%zu.", lease)))
		return 0;
	server->lease = 0;
	return lease;
}

static void serve(int fd, struct server *server)
{
	struct arena *arena = &server->arena;
	AUTO(buf_free) struct buf text = { 0 };
	const char *body = receive(fd, &text), *range = strstr(buf_text(&text), "Range: bytes=");
	struct strs words = text_split(arena, buf_text(&text), " ");
	const char *target = words.len > 1 ? words.at[1] : "";
	struct request request = { fd, .body = body };
	char *path;

	if (text_after(target, "http://"))
		target = strchrnul(text_after(target, "http://"), '/');
	path = arena_copy(arena, target, strcspn(target, "?"));
	if (!body || !path[0] || !strchr(path + 1, '/'))
		return;
	request.query = strchrnul(target, '?');
	request.is_first = !strs_has(&server->seen, path);
	request.host = text_field(arena, text_replace(arena, text.data, "\r", ""), "Host");
	request.has_token = strstr(text.data, "Authorization: Bearer open") != NULL;
	request.has_login = strstr(text.data, "Authorization: Basic dXNlcjpzM2NyZXQ=") != NULL;
	request.start = range ? strtoul(strchr(range, '=') + 1, NULL, 10) : 0;
	strs_add(arena, &server->seen, arena_strdup(arena, path));
	fprintf(stderr, "%s %zu %s\n", path, request.start, body);
	path++;
	request.fault = strsep(&path, "/");
	request.lease = lease_of(server, &request, text.data);
	request.file =
		arena_printf(arena, "./%s%s", path,
			     has(&request, "paged") && strstr(body, "page_token") ? ".next" : "");
	if (fork() == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		answer(arena, &request);
		_exit(0);
	}
}

int main(int argc, char *argv[])
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof address;
	struct server server = { 0 };

	if (argc != 2 || chdir(argv[1]) < 0 || bind(listener, (void *)&address, size) < 0 ||
	    listen(listener, 64) < 0 || getsockname(listener, (void *)&address, &size) < 0) {
		perror("httpd DIR");
		return 2;
	}
	signal(SIGCHLD, SIG_IGN);
	dprintf(STDOUT_FILENO, "%d\n", ntohs(address.sin_port));
	for (;;) {
		AUTO(close_fd) int fd = accept(listener, NULL, NULL);

		if (fd >= 0)
			serve(fd, &server);
	}
}
