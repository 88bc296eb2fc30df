/*
 * Taking credentials out of addresses. The addresses that leak are those that a parser refuses or
 * misreads, so this cuts the text itself, and asks the parser only whether a host is one.
 */
#include <arpa/inet.h>
#include <ctype.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#include "base/buf.h"
#include "base/digest.h"
#include "base/text.h"
#include "base/url.h"

#define WITHHELD "withheld"
#define BLANKS " \t\r\n"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define NAME LETTERS "0123456789-._"

enum {
	FINGERPRINT_BYTES = 4,
	SCRYPT_COST = 1 << 13,
	SCRYPT_BLOCK = 8,
	LONGEST_NUMBER = 12,
	COMMIT_HEX_LEN = 40,
};

struct redaction {
	struct arena arena;
	struct buf out;
	bool has_fingerprints;
};

/* What lies between "://" and the path. */
struct authority {
	const char *host, *end; /* the host follows any login, and has any port */
	bool is_valid;
	bool may_be_login; /* as "bob:12" may, in bob:12/34@example.org */
};

static void redaction_free(struct redaction *redaction)
{
	buf_free(&redaction->out);
	arena_free(&redaction->arena);
}

static char *between(struct arena *arena, const char *start, const char *end)
{
	return arena_copy(arena, start, (size_t)(end - start));
}

/* libcurl forgives a third slash. */
static const char *past_scheme(const char *address)
{
	const char *rest = strstr(address, "://") + 3;

	return memmem(address, (size_t)(rest - address), "http", 4) ? rest + strspn(rest, "/")
								    : rest;
}

/* `rest`, here and below, is what follows "://". */
static struct authority authority_of(struct arena *arena, const char *rest)
{
	const char *end = rest + strcspn(rest, "/?#");
	const char *digest = memmem(rest, (size_t)(end - rest), "@sha256:", strlen("@sha256:"));
	const char *at = memrchr(rest, '@', (size_t)((digest ? digest : end) - rest));
	struct authority authority = { at ? at + 1 : rest, end };
	const char *host = between(arena, authority.host, end);
	const char *name = arena_copy(arena, host, strcspn(host, ":"));
	struct in_addr number;
	struct url url;

	authority.is_valid =
		end == rest || url_parse(arena, arena_printf(arena, "http://%s/", host), &url);
	authority.may_be_login = end > rest && name[0] != '[' && !url_host_is_loopback(name) &&
				 inet_pton(AF_INET, name, &number) != 1 &&
				 (at || strchr(host, ':') || !strchr(host, '.'));
	return authority;
}

/* Not so the @ of /@scope/name, of name@sha256:HEX or of tool@1.2.tar. */
static bool may_precede_host(const char *at)
{
	return at[-1] != '/' && !text_after(at, "@sha256:") && strpbrk(at, ":/");
}

/* Whether a password with a slash or the like in it may go on past the apparent host. */
static bool is_ambiguous(const struct authority *authority)
{
	const char *next_address = strstr(authority->end, "://");

	for (const char *at = authority->end; (at = strchr(at, '@')); at++) {
		if (!authority->is_valid || (authority->may_be_login && may_precede_host(at) &&
					     (!next_address || at < next_address)))
			return true;
	}
	return false;
}

static bool is_mark(const char *text)
{
	const char *fingerprint = text_after(text, WITHHELD "-");
	size_t digits = 2 * (size_t)FINGERPRINT_BYTES;

	return fingerprint ? text_is_hex(fingerprint, digits, digits)
			   : text_index(WORDS(WITHHELD, "{" WITHHELD "}"), text) >= 0;
}

/* The fingerprint is slow to make and too short to single out a secret, but tells two apart. */
static void add_mark(struct redaction *redaction, const char *secret, const char *salt)
{
	unsigned char bytes[FINGERPRINT_BYTES];
	char hex[2 * FINGERPRINT_BYTES + 1];

	buf_puts(&redaction->out, WITHHELD);
	if (!redaction->has_fingerprints)
		return;
	if (!EVP_PBE_scrypt(secret, strlen(secret), (const unsigned char *)salt, strlen(salt),
			    SCRYPT_COST, SCRYPT_BLOCK, 1, 0, bytes, sizeof bytes))
		abort(); /* out of memory */
	text_to_hex(bytes, sizeof bytes, hex);
	buf_printf(&redaction->out, "-%s", hex);
}

static bool is_number_after(const char *text, const char *prefix, const char *alphabet)
{
	const char *number = text_after(text, prefix);

	return number && strlen(number) <= LONGEST_NUMBER && !number[strspn(number, alphabet)];
}

/* A bug's number or a version. */
static bool is_safe_query(const char *query)
{
	return !query[0] || is_mark(query) || is_number_after(query, "id=", "0123456789") ||
	       is_number_after(query, "v=", "0123456789.") ||
	       is_number_after(query, "version=", "0123456789.");
}

/* The hash or commit of an image's input, or the lines of a cited file. */
static bool is_safe_fragment(const char *fragment, bool is_git)
{
	const char *hash = text_after(fragment, "sha256=");
	struct digest digest;

	return !fragment[0] || is_mark(fragment) || (hash && digest_parse(hash, &digest)) ||
	       (is_git && text_is_hex(fragment, COMMIT_HEX_LEN, COMMIT_HEX_LEN)) ||
	       is_number_after(fragment, "L", "0123456789-L");
}

/* `place` is HOST/PATH, with any parameters and fragment. */
static void add_place(struct redaction *redaction, const char *place, bool is_git)
{
	struct buf *out = &redaction->out;
	const char *query = place + strcspn(place, "?;#"), *fragment = strchrnul(query, '#');
	const char *path = between(&redaction->arena, place, query);
	const char *parameters = between(&redaction->arena, query, fragment);

	buf_puts(out, path);
	if (!parameters[0] || is_safe_query(parameters + 1)) {
		buf_puts(out, parameters);
	} else {
		buf_puts(out, "?");
		add_mark(redaction, parameters, path);
	}
	if (!fragment[0] || is_safe_fragment(fragment + 1, is_git)) {
		buf_puts(out, fragment);
	} else {
		buf_puts(out, "#");
		add_mark(redaction, fragment, path);
	}
}

/* What follows the last @ is no part of a login, but it may be the end of a parameter. */
static void add_ambiguous(struct redaction *redaction, const char *rest, bool is_git)
{
	const char *at = strrchr(rest, '@');

	if (rest + strcspn(rest, "?;#") < at) {
		buf_puts(&redaction->out, "?");
		add_mark(redaction, rest, "");
		return;
	}
	add_mark(redaction, between(&redaction->arena, rest, at), at);
	add_place(redaction, at, is_git);
}

/* How much of a login is no secret: the name of an SSH user. */
static void add_login(struct redaction *redaction, const char *rest, const char *host, bool is_ssh)
{
	const char *login = between(&redaction->arena, rest, host > rest ? host - 1 : rest);

	if (login[0] && (is_ssh || is_mark(login)))
		buf_printf(&redaction->out, "%.*s@", (int)strcspn(login, ":"), login);
}

/* `address` has "://" in it, and runs to the end of the string. */
static void add_address(struct redaction *redaction, const char *address)
{
	const char *rest = past_scheme(address);
	bool is_git = text_after(address, "git:") != NULL;

	buf_add(&redaction->out, address, (size_t)(rest - address));
	for (;;) {
		struct authority authority = authority_of(&redaction->arena, rest);
		const char *nested = strstr(authority.end, "://");

		if (is_ambiguous(&authority)) {
			add_ambiguous(redaction, rest, is_git);
			return;
		}
		add_login(redaction, rest, authority.host,
			  text_ends_with(buf_text(&redaction->out), "ssh://") ||
				  text_ends_with(buf_text(&redaction->out), "ssh+git://"));
		if (!nested || authority.host + strcspn(authority.host, "?;#") < nested) {
			add_place(redaction, authority.host, is_git);
			return;
		}
		/* A caching proxy has another address as its path. */
		rest = nested + 3;
		buf_add(&redaction->out, authority.host, (size_t)(rest - authority.host));
	}
}

/* Whether `text` starts with HOST/ or HOST:PORT/, and not with the 1.2/ of name@1.2/file. */
static bool starts_with_host(struct arena *arena, const char *text)
{
	const char *end = text + strspn(text, NAME), *name = between(arena, text, end);
	const char *dot = strrchr(name, '.');
	struct in_addr number;

	if (*end == ':' && isdigit((unsigned char)end[1]))
		end += 1 + strspn(end + 1, "0123456789");
	return *end == '/' &&
	       ((dot && dot > name && dot[1] && !dot[1 + strspn(dot + 1, LETTERS)]) ||
		text_equal(name, "localhost") || inet_pton(AF_INET, name, &number) == 1);
}

/* Not so the ? of a pattern, or the ; of a script. */
static bool has_parameters(const char *place, bool has_host)
{
	const char *mark = place + strcspn(place, has_host ? "?;#" : "?");
	size_t name = *mark ? strspn(mark + 1, NAME "%") : 0;

	if (name == 0 || mark == place || !strchr(NAME "/", mark[-1]))
		return false;
	return mark[1 + name] == '=' || (has_host && *mark == '?');
}

/* An address whose "://" is missing or mistyped, and whose login has no password. */
static void add_mistyped(struct redaction *redaction, const char *word)
{
	const char *start = word + strspn(word, "'\"("), *slash = strchrnul(start, '/'), *host;
	bool has_host;

	if (slash > start && *slash && (slash[1] == '/' || slash[-1] == ':'))
		start = slash + strspn(slash, "/");
	host = start + strcspn(start, "@/?;#");
	host = *host == '@' && host > start ? host + 1 : start;
	has_host = starts_with_host(&redaction->arena, host);
	if (has_host && host > start && !is_mark(between(&redaction->arena, start, host - 1))) {
		buf_add(&redaction->out, word, (size_t)(start - word));
		add_mark(redaction, between(&redaction->arena, start, host - 1), "");
		word = host - 1;
	}
	if (has_parameters(word, has_host))
		add_place(redaction, word, false);
	else
		buf_puts(&redaction->out, word);
}

/* A proxy's address needs no "://", and any other may have lost it: USER:PASSWORD@HOST:PORT. */
static void add_bare_word(struct redaction *redaction, const char *word)
{
	const char *at = strrchr(word, '@'), *colon = strchr(word, ':'), *start = colon;
	const char *repository = text_after(word, "git:");

	if (repository && url_is_ssh(repository))
		start = colon = strchr(repository, ':');
	if (!at || !colon || at < colon || !may_precede_host(at)) {
		add_mistyped(redaction, word);
		return;
	}
	while (start > word && !strchr("='\"", start[-1]))
		start--;
	buf_add(&redaction->out, word, (size_t)(start - word));
	add_ambiguous(redaction, start, false);
}

/* Where a word ends, less the punctuation of the sentence around it. */
static const char *end_of_word(const char *word)
{
	const char *end = word + strcspn(word, BLANKS);

	while (end > word + 1 && strchr(".,:;)'\"", end[-1]))
		end--;
	return end;
}

/* An address that seems to stop within its login has a blank in it. */
static const char *end_of_address(struct arena *arena, const char *rest, const char *end)
{
	struct authority authority = authority_of(arena, between(arena, rest, end));
	const char *at;

	if (authority.is_valid && (!authority.may_be_login || authority.end[0]))
		return end;
	at = memrchr(end, '@', strcspn(end, "\n"));
	return at ? end_of_word(at) : end;
}

static void add_text(struct redaction *redaction, const char *text)
{
	while (*text) {
		const char *word = text + strspn(text, BLANKS), *end = end_of_word(word);
		const char *scheme_end = memmem(word, (size_t)(end - word), "://", 3);

		buf_add(&redaction->out, text, (size_t)(word - text));
		if (scheme_end) {
			end = end_of_address(&redaction->arena, scheme_end + 3, end);
			add_address(redaction, between(&redaction->arena, word, end));
		} else {
			add_bare_word(redaction, between(&redaction->arena, word, end));
		}
		text = end + strcspn(end, BLANKS);
		buf_add(&redaction->out, end, (size_t)(text - end));
		arena_free(&redaction->arena);
	}
}

char *url_redact(struct arena *arena, const char *value)
{
	AUTO(redaction_free) struct redaction redaction = { .has_fingerprints = true };
	const char *scheme_end = strstr(value, "://");

	if (scheme_end && scheme_end < value + strcspn(value, BLANKS) && !strchr(value, '\n'))
		add_address(&redaction, value);
	else
		add_text(&redaction, value);
	return arena_strdup(arena, buf_text(&redaction.out));
}

char *url_redact_text(struct arena *arena, const char *text)
{
	AUTO(redaction_free) struct redaction redaction = { 0 };

	add_text(&redaction, text);
	return arena_strdup(arena, buf_text(&redaction.out));
}

const char *url_without_login(struct arena *arena, const char *address)
{
	const char *scheme_end = strstr(address, "://");

	if (!scheme_end || url_is_ssh(address) || url_is_ambiguous(address))
		return address;
	return arena_printf(arena, "%.*s://%s", (int)(scheme_end - address), address,
			    authority_of(arena, past_scheme(address)).host);
}

bool url_is_ambiguous(const char *address)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *scheme_end = strstr(address, "://");
	struct authority authority;

	if (!scheme_end)
		return strcmp(url_redact_text(&arena, address), address) != 0;
	authority = authority_of(&arena, past_scheme(address));
	return is_ambiguous(&authority);
}

bool url_is_withheld(const char *address)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *query = strchr(address, '?'), *at = strchr(address, '@');
	const char *scheme_end = strstr(address, "://");
	const char *login = scheme_end ? scheme_end + 3 : address;

	return (query && is_mark(between(&arena, query + 1, strchrnul(query, '#')))) ||
	       (at && at > login && is_mark(between(&arena, login, at)));
}
