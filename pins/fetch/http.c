#include "pins/fetch/http.h"

#include <curl/curl.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/home.h"
#include "base/interrupt.h"
#include "base/version.h"

enum {
	POLL_MS = 100
};

struct http {
	CURL *curl;
	CURLM *multi; /* with it, we choose how often to look for a signal */
	const struct settings *settings;
};

/* One transfer under way. */
struct receiver {
	CURL *curl;
	struct transfer *transfer;
	uint64_t size; /* of the file so far */
	bool started, failed;
	struct err *err;
};

static void start_library(void)
{
	curl_global_init(CURL_GLOBAL_DEFAULT);
}

struct http *http_open(const struct settings *settings)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct http *http = mem_check(calloc(1, sizeof *http));

	pthread_once(&once, start_library);
	http->curl = mem_check(curl_easy_init());
	http->multi = mem_check(curl_multi_init());
	http->settings = settings;
	return http;
}

void http_close(struct http **http)
{
	if (!*http)
		return;
	curl_easy_cleanup((*http)->curl);
	curl_multi_cleanup((*http)->multi);
	free(*http);
	*http = NULL;
}

static long response_code(CURL *curl)
{
	long code = 0;

	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &code);
	return code;
}

static int start_over(struct receiver *receiver)
{
	int fd = receiver->transfer->fd;

	receiver->size = 0;
	if (ftruncate(fd, 0) < 0 || lseek(fd, 0, SEEK_SET) < 0)
		return err_sys(receiver->err, "cannot empty a partial download");
	return 0;
}

/* Only a 206 that starts where our file ends may be appended. */
static int check_start(struct receiver *receiver)
{
	struct curl_header *range;
	const char *start = NULL;

	receiver->started = true;
	if (response_code(receiver->curl) != 206)
		return start_over(receiver);
	if (curl_easy_header(receiver->curl, "Content-Range", 0, CURLH_HEADER, -1, &range) == 0)
		start = text_after(range->value, "bytes ");
	if (start && strtoull(start, NULL, 10) == receiver->size)
		return 0;
	if (start_over(receiver) < 0)
		return -1;
	receiver->transfer->failure = HTTP_TRANSIENT;
	return err_set(receiver->err, ERR_HOST, "the server resumed at the wrong place");
}

static int accept_bytes(struct receiver *receiver, const char *bytes, size_t count)
{
	struct transfer *transfer = receiver->transfer;

	if (!receiver->started && check_start(receiver) < 0)
		return -1;
	receiver->size += count;
	if (transfer->expected_size && receiver->size > transfer->expected_size) {
		transfer->failure = HTTP_PERMANENT;
		return err_set(receiver->err, ERR_INTEGRITY,
			       "it is larger than the %" PRIu64 " bytes that are pinned",
			       transfer->expected_size);
	}
	if (limit_check(transfer->size_limit, receiver->size, receiver->err) < 0 ||
	    file_write_all(transfer->fd, bytes, count, receiver->err) < 0)
		return -1;
	if (transfer->progress)
		transfer->progress(transfer->context, receiver->size);
	return 0;
}

static size_t on_bytes(char *bytes, size_t one, size_t count, void *context)
{
	struct receiver *receiver = context;

	(void)one;
	receiver->failed = accept_bytes(receiver, bytes, count) < 0;
	return receiver->failed ? 0 : count;
}

/* libcurl calls this at least once a second, and as soon as it knows the length. */
static int on_tick(void *context, curl_off_t length, curl_off_t received, curl_off_t to_send,
		   curl_off_t sent)
{
	struct receiver *receiver = context;

	(void)received, (void)to_send, (void)sent;
	if (interrupt_check(receiver->err) < 0 ||
	    limit_check(receiver->transfer->size_limit, (uint64_t)length, receiver->err) < 0)
		receiver->failed = true;
	return receiver->failed;
}

static int check_secure(struct transfer *transfer, const char *address, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct url url;

	if (!transfer->is_unverified || !url_is_insecure(address) ||
	    !url_parse(&arena, address, &url))
		return 0;
	transfer->failure = HTTP_PERMANENT;
	return err_set(
		err, ERR_INPUT,
		"it would come from %s by plain HTTP, which anyone on the way can alter; use "
		"https, or give the file's sha256",
		url_is_ambiguous(address) ? "another machine" : url.host);
}

/* The address that redirects have led to. */
static int check_last_address(struct receiver *receiver)
{
	const char *address = NULL;

	curl_easy_getinfo(receiver->curl, CURLINFO_EFFECTIVE_URL, &address);
	return address ? check_secure(receiver->transfer, address, receiver->err) : 0;
}

/* libcurl calls this before each request, so it sees every step of a chain of redirects. */
/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl gives the type */
static int on_request(void *context, char *peer, char *self, int peer_port, int own_port)
{
	struct receiver *receiver = context;

	(void)peer, (void)self, (void)peer_port, (void)own_port;
	receiver->failed = check_last_address(receiver) < 0;
	return receiver->failed ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static void configure_origin(CURL *curl, const struct transfer *transfer)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const struct origin *origin = &transfer->origin;
	const char *netrc = home_expand(&arena, "~/.netrc");
	struct url url;

	curl_easy_setopt(curl, CURLOPT_URL, origin->address);
	curl_easy_setopt(curl, CURLOPT_PROXY, origin->proxy);
	curl_easy_setopt(curl, CURLOPT_USERNAME, origin->user);
	curl_easy_setopt(curl, CURLOPT_PASSWORD, origin->password);
	if (!url_parse(&arena, origin->address, &url))
		return;
	/* Through a proxy, it would be another machine's loopback. */
	if (transfer->is_unverified && url_host_is_loopback(url.host))
		curl_easy_setopt(curl, CURLOPT_NOPROXY, url.host);
	/* The file does not say for which protocol a login is meant. */
	if (origin->user || url.password || url_is_insecure(origin->address) ||
	    !file_is_regular(netrc))
		return;
	curl_easy_setopt(curl, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
	curl_easy_setopt(curl, CURLOPT_NETRC_FILE, netrc);
}

static void configure(const struct http *http, struct receiver *receiver, char *message)
{
	long stall = (long)http->settings->limits[LIMIT_STALL_TIME].most;
	CURL *curl = http->curl;

	curl_easy_reset(curl);
	configure_origin(curl, receiver->transfer);
	curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https,file");
	curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
	curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
	curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
	curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "pinlab/" PINLAB_VERSION);
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, stall < 15 ? stall : 15L);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, stall);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, message);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, receiver);
	curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
	curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_tick);
	curl_easy_setopt(curl, CURLOPT_XFERINFODATA, receiver);
	curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, on_request);
	curl_easy_setopt(curl, CURLOPT_PREREQDATA, receiver);
}

static int explain_status(struct receiver *receiver)
{
	struct transfer *transfer = receiver->transfer;
	long status = response_code(receiver->curl);
	bool is_transient = status == 408 || status == 416 || status == 429 || status >= 500;
	curl_off_t wait = 0;

	if (status == 416 && start_over(receiver) < 0)
		return -1;
	curl_easy_getinfo(receiver->curl, CURLINFO_RETRY_AFTER, &wait);
	transfer->retry_after = wait;
	transfer->failure = is_transient    ? HTTP_TRANSIENT
			    : status == 401 ? HTTP_UNAUTHORIZED
					    : HTTP_PERMANENT;
	return err_set(receiver->err, status == 404 || status == 410 ? ERR_ABSENT : ERR_HOST,
		       "the server answered HTTP %ld%s", status,
		       status == 401 ? "; put a login that it accepts in ~/.netrc" : "");
}

static enum http_failure failure_of(CURLcode code, long status)
{
	switch (code) {
	case CURLE_COULDNT_RESOLVE_PROXY:
	case CURLE_COULDNT_RESOLVE_HOST:
	case CURLE_COULDNT_CONNECT:
	case CURLE_OPERATION_TIMEDOUT:
		return status == 0 ? HTTP_UNREACHABLE : HTTP_TRANSIENT;
	case CURLE_UNSUPPORTED_PROTOCOL:
	case CURLE_URL_MALFORMAT:
	case CURLE_FILE_COULDNT_READ_FILE:
	case CURLE_READ_ERROR:
	case CURLE_TOO_MANY_REDIRECTS:
	case CURLE_PEER_FAILED_VERIFICATION:
		return HTTP_PERMANENT;
	default:
		return HTTP_TRANSIENT;
	}
}

/* libcurl's own message quotes what it took for a host or a proxy, which may be a password. */
static int explain(struct receiver *receiver, CURLcode code, const char *message)
{
	bool is_ambiguous = url_is_ambiguous(receiver->transfer->origin.address);
	bool is_safe = message[0] && !is_ambiguous && code != CURLE_COULDNT_RESOLVE_PROXY;

	if (code == CURLE_HTTP_RETURNED_ERROR)
		return explain_status(receiver);
	receiver->transfer->failure = failure_of(code, response_code(receiver->curl));
	err_fill(receiver->err, ERR_HOST, "%s", is_safe ? message : curl_easy_strerror(code));
	return code == CURLE_URL_MALFORMAT || is_ambiguous ? err_hint(receiver->err, URL_ADVICE)
							   : -1;
}

/* libcurl reads a path only as a file: URL. */
static const char *file_url(struct arena *arena, const char *path)
{
	CURLU *url = mem_check(curl_url());
	const char *absolute = path_resolve(arena, path), *result = NULL;
	char *text = NULL;

	if (absolute && curl_url_set(url, CURLUPART_SCHEME, "file", 0) == 0 &&
	    curl_url_set(url, CURLUPART_PATH, absolute, CURLU_URLENCODE) == 0 &&
	    curl_url_get(url, CURLUPART_URL, &text, 0) == 0)
		result = arena_strdup(arena, text);
	curl_free(text);
	curl_url_cleanup(url);
	return result;
}

static struct curl_slist *headers_of(struct arena *arena, const struct transfer *transfer)
{
	struct curl_slist *list = NULL;
	struct strs lines = { 0 };

	strs_add_all(arena, &lines, transfer->origin.headers ? transfer->origin.headers->at : NULL);
	if (transfer->post)
		strs_add(arena, &lines, "Content-Type: application/json");
	VEC_EACH(line, &lines) {
		struct curl_slist *link = ARENA_NEW(arena, struct curl_slist);

		*link = (struct curl_slist){ arena_strdup(arena, *line), list };
		list = link;
	}
	return list;
}

/* What can be refused without asking anyone. */
static int check_address(const struct http *http, struct transfer *transfer, struct err *err)
{
	const char *address = transfer->origin.address, *path = url_local_path(address);

	if (path && access(path, F_OK) < 0)
		return err_set(err, errno == ENOENT ? ERR_ABSENT : ERR_HOST, "cannot read it: %s",
			       strerror(errno));
	/* To open a pipe could wait for ever. */
	if (path)
		return file_is_regular(path) ? 0
					     : err_set(err, ERR_HOST, "it is not a regular file");
	if (url_is_ssh(address))
		return err_set(err, ERR_ABSENT, "there is no such file, and SSH is only for git");
	if (url_is_withheld(address))
		return err_set(err, ERR_HOST, URL_WITHHELD_ADVICE);
	if (check_secure(transfer, address, err) < 0)
		return -1;
	return http->settings->offline ? err_set(err, ERR_ABSENT, "not fetched under --offline")
				       : 0;
}

static CURLcode perform(struct http *http, struct receiver *receiver)
{
	CURLMcode state = curl_multi_add_handle(http->multi, http->curl);
	const CURLMsg *done = NULL;
	CURLcode code;
	int count;

	while (state == CURLM_OK && !(state = curl_multi_perform(http->multi, &count)) &&
	       !(done = curl_multi_info_read(http->multi, &count)) && !interrupt_signal())
		state = curl_multi_poll(http->multi, NULL, 0, POLL_MS, NULL);
	code = done ? done->data.result : CURLE_FAILED_INIT;
	if (code != CURLE_OK && interrupt_check(receiver->err) < 0)
		receiver->failed = true;
	curl_multi_remove_handle(http->multi, http->curl);
	return code;
}

int http_transfer(struct http *http, struct transfer *transfer, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *path = url_local_path(transfer->origin.address);
	off_t held = lseek(transfer->fd, 0, SEEK_END);
	struct receiver receiver = { http->curl, transfer, held < 0 ? 0 : (uint64_t)held,
				     .err = err };
	char message[CURL_ERROR_SIZE] = "";
	CURLcode code;

	transfer->failure = HTTP_PERMANENT;
	transfer->retry_after = 0;
	if (check_address(http, transfer, err) < 0)
		return -1;
	transfer->failure = HTTP_LOCAL_ERROR;
	configure(http, &receiver, message);
	if (path)
		curl_easy_setopt(http->curl, CURLOPT_URL, file_url(&arena, path));
	else if (receiver.size > 0)
		curl_easy_setopt(http->curl, CURLOPT_RANGE,
				 arena_printf(&arena, "%" PRIu64 "-", receiver.size));
	if (transfer->post)
		curl_easy_setopt(http->curl, CURLOPT_POSTFIELDS, transfer->post);
	curl_easy_setopt(http->curl, CURLOPT_HTTPHEADER, headers_of(&arena, transfer));
	code = perform(http, &receiver);
	curl_easy_setopt(http->curl, CURLOPT_ERRORBUFFER, NULL);
	if (receiver.failed || check_last_address(&receiver) < 0)
		return -1;
	if (code != CURLE_OK)
		return explain(&receiver, code, message);
	return receiver.started ? 0 : check_start(&receiver);
}

const char *http_challenge(struct arena *arena, const struct http *http, const char *scheme)
{
	struct curl_header *header;

	for (size_t i = 0; curl_easy_header(http->curl, "WWW-Authenticate", i, CURLH_HEADER, -1,
					    &header) == CURLHE_OK;
	     i++) {
		if (strncasecmp(header->value, scheme, strlen(scheme)) == 0)
			return arena_strdup(arena, header->value);
	}
	return NULL;
}
