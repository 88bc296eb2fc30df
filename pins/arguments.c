#include "pins/arguments.h"

#include <ctype.h>
#include <string.h>

#include "base/url.h"

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
/* Where a word that is a script, or a list of options, falls into fields. */
#define SEPARATORS " \t\n\"'`;|()<>,[]"

enum {
	SHORTEST_KEY = 4,
	SHORTEST_PASSWORD = 8,
	LONGEST_WORD = 20,
	LONGEST_NUMBER = 12,
	LONGEST_STEM = 4,   /* ttyS0 */
	LONGEST_SUFFIX = 3, /* sha256, 256MiB, 115200n8 */
};

/* Names that end in a number, though they are longer than most that do. */
static const char *const numbered[] = { "alpine", "cgroup", "debian", "node",	"overlay",
					"python", "sqlite", "ubuntu", "virtio", NULL };

static const char *const directories[] = { "bin",   "boot",  "dev",  "etc",  "home", "lib",
					   "lib64", "media", "mnt",  "nix",  "opt",  "proc",
					   "root",  "run",   "sbin", "snap", "srv",  "sys",
					   "tmp",   "usr",   "var",  "work", NULL };

/* The last words of the names of settings. Any other name may have a short value only. */
static const char *const settings[] = {
	"accel",    "access",	"action",     "add",	 "addr",      "address", "all",
	"apparmor", "arch",	"backend",    "cache",	 "cgroupns",  "color",	 "console",
	"context",  "cpu",	"device",     "dir",	 "directory", "domain",	 "driver",
	"drop",	    "engine",	"entrypoint", "file",	 "format",    "group",	 "home",
	"host",	    "hostname", "id",	      "image",	 "init",      "ipc",	 "label",
	"lang",	    "level",	"log",	      "logname", "mac",	      "machine", "manager",
	"mode",	    "model",	"mount",      "name",	 "namespace", "net",	 "network",
	"opt",	    "overlay",	"overlay2",   "path",	 "platform",  "policy",	 "profile",
	"pull",	    "rdinit",	"region",     "root",	 "runtime",   "seccomp", "shell",
	"snapshot", "template", "term",	      "type",	 "tz",	      "ulimit",	 "user",
	"userns",   "uts",	"version",    "volume",	 "workdir",   NULL
};

/* After one of these, not even a plain word is safe. */
static const char *const credentials[] = { "apikey",	 "auth",	"authorization", "cookie",
					   "credential", "credentials", "jwt",		 "key",
					   "pass",	 "passphrase",	"passwd",	 "password",
					   "pwd",	 "secret",	"token",	 NULL };

size_t argument_term_length(const char *text)
{
	size_t len = 0;

	while (isalnum((unsigned char)text[len]) || !isascii(text[len]))
		len++;
	return len;
}

/* In small letters, in capitals, or as in SandyBridge. */
static bool is_word(const char *letters, size_t len)
{
	if (len > LONGEST_WORD)
		return false;
	if (strspn(letters, UPPER) >= len)
		return true;
	for (size_t i = 0; i < len; i++) {
		if (isupper((unsigned char)letters[i]) && strspn(letters + i + 1, LOWER) < 2)
			return false;
	}
	return true;
}

bool argument_term_is_plain(const char *term, size_t len)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const char *text = arena_copy(&arena, term, len);
	size_t letters = strspn(text, LOWER UPPER), digits = strspn(text + letters, DIGITS);

	if (len < SHORTEST_KEY)
		return true;
	if (letters == len)
		return is_word(text, len);
	if (text_after(text, "0x"))
		return text_is_hex(text + 2, 1, LONGEST_NUMBER);
	if (letters == 0)
		return digits > 0 && digits <= LONGEST_NUMBER && len - digits <= LONGEST_SUFFIX;
	return letters + digits == len && digits <= LONGEST_SUFFIX &&
	       ((letters <= LONGEST_STEM && (is_word(text, letters) || text_after(text, "tty"))) ||
		text_index(numbered, arena_copy(&arena, text, letters)) >= 0);
}

static bool is_path(const char *text)
{
	AUTO(arena_free) struct arena arena = { 0 };

	if (text[0] != '/')
		return text_after(text, "./") || text_after(text, "../");
	return text_index(directories, arena_copy(&arena, text + 1, strcspn(text + 1, "/:"))) >= 0;
}

/* The length of the $NAME, ${NAME} or {env:NAME} that `text` starts with, or 0. */
static size_t variable_length(const char *text)
{
	const char *name = text_after(text, VARIABLE_HOLE) ? text + strlen(VARIABLE_HOLE)
			   : text_after(text, "${")	   ? text + 2
							   : text_after(text, "$");

	return name ? (size_t)(name - text) + strspn(name, LOWER UPPER DIGITS "_") : 0;
}

/* Whether it only says where to find a value. */
static bool is_reference(const char *text)
{
	return text[0] == '{' || text[0] == '$' || is_path(text);
}

static bool has_plain_terms(const char *text)
{
	while (*text && !is_path(text)) {
		size_t variable = variable_length(text), len = argument_term_length(text);

		if (text_after(text, "sha256:") && text_is_hex(text + len + 1, 64, 64))
			return true;
		if (!argument_term_is_plain(text, len))
			return false;
		text += variable ? variable : len ? len : 1;
		/* A path may follow a colon, but no term. */
		text += (variable || len) && *text == '/';
	}
	return true;
}

static bool ends_in(const char *name, const char *const words[])
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs parts = text_split(&arena, name, "-_.:=");

	for (; parts.len > 0 && *words; words++) {
		if (strcasecmp(parts.at[parts.len - 1], *words) == 0)
			return true;
	}
	return false;
}

bool argument_is_switch(const char *value)
{
	return text_index(WORDS("", "0", "1", "false", "no", "none", "off", "on", "true", "yes"),
			  value) >= 0;
}

static bool has_login(const char *text)
{
	AUTO(arena_free) struct arena arena = { 0 };

	return strcmp(url_redact(&arena, text), text) != 0;
}

static bool is_safe_value(const char *name, const char *value)
{
	if (has_login(value) || !has_plain_terms(value))
		return false;
	if (argument_is_switch(value) || is_reference(value))
		return true;
	if (ends_in(name, credentials))
		return false;
	return strlen(value) < SHORTEST_PASSWORD || ends_in(name, settings) ||
	       !value[strspn(value, DIGITS ".:-")] || strstr(value, "://") || strchr(value, '{');
}

static bool is_long_option(const char *field)
{
	return text_after(field, "--") && !field[strspn(field, LOWER DIGITS "-_.")];
}

static bool is_variable_name(const char *name)
{
	return isupper((unsigned char)name[0]) && !name[strspn(name, UPPER DIGITS "_")];
}

static bool is_safe_field(struct arena *arena, const char *field)
{
	const char *equals = strchr(field, '='), *name;

	if (is_long_option(field))
		return true;
	if (!equals || !equals[1] || equals[1] == '=' ||
	    memchr(field, '/', (size_t)(equals - field)))
		return has_plain_terms(field);
	name = arena_copy(arena, field, (size_t)(equals - field));
	if (!is_long_option(name) && !is_variable_name(name) && !has_plain_terms(name))
		return false;
	/* As in --env=NAME=VALUE. */
	if (strchr(equals + 1, '=') && !ends_in(name, credentials))
		return is_safe_field(arena, equals + 1);
	return is_safe_value(name, equals + 1);
}

/* Whether the fields before a field say that it is a credential. */
static bool is_announced(const struct strs *before, const char *field)
{
	const char *last = before->len > 0 ? before->at[before->len - 1] : "";

	if (argument_is_switch(field) || is_reference(field) || field[0] == '-' ||
	    text_index(WORDS("Basic", "Bearer"), field) >= 0)
		return false;
	if (text_index(WORDS("Basic", "Bearer"), last) >= 0)
		return true;
	if (text_index(WORDS("-u", "--user"), last) >= 0)
		return strchr(field, ':') && !isdigit((unsigned char)field[0]) &&
		       !is_reference(strchr(field, ':') + 1);
	if (before->len > 1 && text_equal(before->at[before->len - 2], "--setenv"))
		return !is_safe_value(last, field);
	return (last[0] == '-' || text_ends_with(last, ":") || text_ends_with(last, "=")) &&
	       !text_after(last, "--no-") && ends_in(last, credentials);
}

static int check_word(struct arena *arena, const struct target *target, const struct node *word,
		      struct strs *before, struct err *err)
{
	struct strs fields = text_split(arena, word->text, SEPARATORS);

	/* A lock would hold it cut short, and a reproduction would run something else. */
	if (has_login(word->text))
		return node_fail(word, err,
				 "the login or query of this address may be a credential; put the "
				 "address in a variable, and write {env:NAME} here");
	VEC_EACH(field, &fields) {
		bool is_name = before->len > 0 && is_variable_name(*field) &&
			       text_index(WORDS("-e", "--env", "--setenv", "--unsetenv"),
					  before->at[before->len - 1]) >= 0;

		if (!is_name && !strs_has(&target->public, *field) &&
		    !strs_has(&target->public, word->text) &&
		    (is_announced(before, *field) || !is_safe_field(arena, *field)))
			return node_fail(
				word, err,
				"what starts at character %zu may be a credential, and "
				"locks and bundles would hold it; put it in a variable and "
				"write {env:NAME} here, or if it is no secret, list it under "
				"the target's key 'public'",
				(size_t)(strstr(word->text, *field) - word->text) + 1);
		strs_add(arena, before, *field);
	}
	return 0;
}

/* Whether it is the name of a template's program, or of a variable to pass on. */
static bool is_only_a_name(const char *key, size_t index, const char *word)
{
	if (text_equal(key, "env"))
		return is_variable_name(word);
	return index == 0 && !text_equal(key, "flags") && !strpbrk(word, SEPARATORS "=");
}

static int check_words(const struct target *target, const char *key, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	const struct node *node = node_get(target->node, key);
	size_t count = !node ? 0 : node->text ? 1 : node->items.len;
	struct strs before = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct node *word = node->text ? node : node->items.at[i].node;

		if (word->text && !is_only_a_name(key, i, word->text) &&
		    check_word(&arena, target, word, &before, err) < 0)
			return -1;
	}
	return 0;
}

int arguments_check(const struct set *set, struct err *err)
{
	static const char *const keys[] = { "flags", "create", "put", "exec", "destroy", "env" };

	VEC_EACH(target, &set->targets) {
		ARRAY_EACH(key, keys) {
			if (check_words(target, *key, err) < 0)
				return -1;
		}
	}
	return 0;
}
