#include "base/url.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <curl/curl.h>
#include <string.h>

#include "base/buf.h"
#include "base/file.h"
#include "base/text.h"

/* The colon of [USER@]HOST:PATH, or NULL. */
static const char *scp_colon(const char *address)
{
	const char *end = address + strcspn(address, "[:/");

	if (*end == '[' && (end == address || end[-1] == '@'))
		end += strcspn(end, "]/");
	end += strcspn(end, ":/");
	if (*end != ':' || end == address || text_after(end, "://") || text_after(address, "file:"))
		return NULL;
	return end;
}

const char *url_local_path(const char *address)
{
	const char *path = text_after(address, "file://");

	if (!path)
		path = text_after(address, "file:");
	if (path)
		return path;
	return strstr(address, "://") || scp_colon(address) ? NULL : address;
}

/* By its start alone, so that a malformed address is still treated as SSH's. */
bool url_is_ssh(const char *address)
{
	static const char *const starts[] = { "ssh://", "git+ssh://", "ssh+git://" };

	ARRAY_EACH(start, starts) {
		if (strncasecmp(address, *start, strlen(*start)) == 0)
			return true;
	}
	return scp_colon(address) != NULL;
}

static const char *plain_host(struct arena *arena, const char *host)
{
	char *plain = arena_copy(arena, host + (*host == '['), strcspn(host + (*host == '['), "]"));

	for (char *at = plain; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return plain;
}

bool url_host_is_loopback(const char *host)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *plain = plain_host(&arena, host);
	struct in6_addr six;
	struct in_addr four;

	if (inet_pton(AF_INET, plain, &four) == 1)
		return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	if (inet_pton(AF_INET6, plain, &six) == 1)
		return IN6_IS_ADDR_LOOPBACK(&six);
	return strcmp(plain, "localhost") == 0;
}

static void release_handle(CURLU **handle)
{
	curl_url_cleanup(*handle);
}

/* NULL if libcurl takes it for no URL. */
static CURLU *handle_of(const char *address)
{
	CURLU *handle = mem_check(curl_url());

	if (curl_url_set(handle, CURLUPART_URL, address,
			 CURLU_NON_SUPPORT_SCHEME | CURLU_ALLOW_SPACE) == CURLUE_OK)
		return handle;
	curl_url_cleanup(handle);
	return NULL;
}

static const char *part_of(struct arena *arena, CURLU *parsed, CURLUPart part, unsigned flags)
{
	char *text = NULL;
	const char *copy;

	curl_url_get(parsed, part, &text, flags);
	copy = arena_strdup(arena, text);
	curl_free(text);
	return copy;
}

static void parse_scp(struct arena *arena, const char *address, const char *colon, struct url *url)
{
	const char *at = memrchr(address, '@', (size_t)(colon - address));
	const char *host = at ? at + 1 : address;

	*url = (struct url){
		.scheme = "ssh",
		.user = at ? arena_copy(arena, address, (size_t)(at - address)) : NULL,
		.host = plain_host(arena, arena_copy(arena, host, (size_t)(colon - host))),
		.path = arena_strdup(arena, colon + 1),
	};
}

bool url_parse(struct arena *arena, const char *address, struct url *url)
{
	const char *colon = scp_colon(address), *host;
	AUTO(release_handle) CURLU *parsed = NULL;

	if (colon)
		parse_scp(arena, address, colon, url);
	if (colon || url_local_path(address))
		return colon != NULL;
	if (!(parsed = handle_of(address)))
		return false;
	host = part_of(arena, parsed, CURLUPART_HOST, 0);
	*url = (struct url){
		url_is_ssh(address) ? "ssh" : part_of(arena, parsed, CURLUPART_SCHEME, 0),
		part_of(arena, parsed, CURLUPART_USER, CURLU_URLDECODE),
		part_of(arena, parsed, CURLUPART_PASSWORD, CURLU_URLDECODE),
		host ? plain_host(arena, host) : NULL,
		part_of(arena, parsed, CURLUPART_PORT, 0),
		part_of(arena, parsed, CURLUPART_PATH, CURLU_URLDECODE),
	};
	return url->scheme && url->host && url->path;
}

bool url_is_insecure(const char *address)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct url url;

	return url_parse(&arena, address, &url) &&
	       text_index(WORDS("http", "git", "ftp"), url.scheme) >= 0 &&
	       !url_host_is_loopback(url.host);
}

static bool has_usual_port(const struct url *url)
{
	static const char *const usual[][2] = {
		{ "http", "80" }, { "https", "443" }, { "ssh", "22" }, { "git", "9418" }
	};

	ARRAY_EACH(pair, usual) {
		if (text_equal(url->scheme, (*pair)[0]) && text_equal(url->port, (*pair)[1]))
			return true;
	}
	return !url->port;
}

const char *url_origin(struct arena *arena, const char *address)
{
	struct url url;

	if (!url_parse(arena, address, &url))
		return NULL;
	return arena_printf(arena, "%s %s %s", url.scheme, url.host,
			    has_usual_port(&url) ? "" : url.port);
}

const char *url_add_query(struct arena *arena, const char *address, const char *parameters)
{
	AUTO(release_handle) CURLU *parsed = handle_of(address);

	if (!parsed ||
	    curl_url_set(parsed, CURLUPART_QUERY, parameters, CURLU_APPENDQUERY) != CURLUE_OK)
		return NULL;
	return part_of(arena, parsed, CURLUPART_URL, 0);
}

/* "HOST:PORT/PATH" in one spelling. A local repository has an empty host. */
static const char *repository_name(struct arena *arena, const char *address)
{
	const char *local = url_local_path(address);
	struct url url = { .host = "", .path = local ? path_resolve(arena, local) : NULL };
	const char *path;
	struct strs parts;

	if (local ? !url.path : !url_parse(arena, address, &url))
		return address;
	parts = text_split(arena, url.path, "/");
	if (parts.len > 0 && strcmp(parts.at[parts.len - 1], ".git") == 0)
		parts.at[--parts.len] = NULL;
	path = strs_join(arena, &parts, "/");
	return arena_printf(arena, "%s:%s/%.*s", url.host, has_usual_port(&url) ? "" : url.port,
			    (int)(strlen(path) - (text_ends_with(path, ".git") ? 4 : 0)), path);
}

bool url_same_repository(const char *a, const char *b)
{
	AUTO(arena_free) struct arena arena = { 0 };

	return strcmp(repository_name(&arena, a), repository_name(&arena, b)) == 0;
}

char *url_encode(struct arena *arena, const char *text)
{
	char *encoded = mem_check(curl_easy_escape(NULL, text, 0));
	char *copy = arena_strdup(arena, encoded);

	curl_free(encoded);
	return copy;
}

const char *url_file_name(struct arena *arena, const char *address)
{
	const char *safe = url_redact(arena, address);

	return path_base(arena_copy(arena, safe, strcspn(safe, "?#")));
}

const char *url_for_record(struct arena *arena, const char *address)
{
	const char *path = url_local_path(address),
		   *real = path && path[0] != '/' ? path_resolve(arena, path) : NULL;

	return real ? real : url_redact(arena, address);
}
