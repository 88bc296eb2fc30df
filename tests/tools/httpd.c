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
 */
#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/file.h"

struct request {
	int fd;
	const char *host, *fault, *file;
	size_t start;
	bool is_first, has_token, has_login;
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

static void answer(struct arena *arena, const struct request *request)
{
	AUTO(buf_free) struct buf file = { 0 };
	struct err ignored;

	if (has(request, "redirect"))
		refuse(request, 302, arena_printf(arena, "Location: /ok/%s\r\n", request->file));
	else if (has(request, "busy") && request->is_first)
		refuse(request, 429, "Retry-After: 1\r\n");
	else if (has(request, "v2") && !request->has_token)
		refuse(request, 401,
		       arena_printf(arena,
				    "WWW-Authenticate: Bearer "
				    "realm=\"http://%s/ok/token\",service=\"test\"\r\n",
				    request->host));
	else if (has(request, "login") && !request->has_login)
		refuse(request, 401, "WWW-Authenticate: Basic realm=\"test\"\r\n");
	else if (has(request, "broken"))
		refuse(request, 500, "");
	else if (strstr(request->file, "..") || file_read(request->file, NULL, &file, &ignored) < 0)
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

static void serve(int fd, struct arena *arena, struct strs *seen)
{
	AUTO(buf_free) struct buf text = { 0 };
	const char *body = receive(fd, &text), *range = strstr(buf_text(&text), "Range: bytes=");
	struct strs words = text_split(arena, buf_text(&text), " ?");
	struct request request = { fd };
	char *path;

	if (!body || words.len < 2 || !strchr(words.at[1] + 1, '/'))
		return;
	request.is_first = !strs_has(seen, words.at[1]);
	request.host = text_setting(arena, text_replace(arena, text.data, "\r", ""), "Host");
	request.has_token = strstr(text.data, "Authorization: Bearer open") != NULL;
	request.has_login = strstr(text.data, "Authorization: Basic dXNlcjpzM2NyZXQ=") != NULL;
	request.start = range ? strtoul(strchr(range, '=') + 1, NULL, 10) : 0;
	strs_add(arena, seen, words.at[1]);
	fprintf(stderr, "%s %zu %s\n", words.at[1], request.start, body);
	path = arena_strdup(arena, words.at[1] + 1);
	request.fault = strsep(&path, "/");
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
	AUTO(arena_free) struct arena arena = { 0 };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof address;
	struct strs seen = { 0 };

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
			serve(fd, &arena, &seen);
	}
}
