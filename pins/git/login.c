#include "pins/git/login.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/home.h"
#include "base/proc.h"

#define BLANKS " \t\r\n"

/* Takes one word of a .netrc, which may be in double quotes. NULL at the end. */
static const char *take_word(struct arena *arena, const char **text)
{
	AUTO(buf_free) struct buf word = { 0 };
	const char *at = *text + strspn(*text, BLANKS);
	bool is_quoted = *at == '"';

	if (!*at)
		return NULL;
	for (at += is_quoted; *at && !strchr(is_quoted ? "\"" : BLANKS, *at); at++) {
		at += is_quoted && at[0] == '\\' && at[1];
		buf_add(&word, at, 1);
	}
	*text = at + (*at == '"');
	return arena_strdup(arena, buf_text(&word));
}

static bool serves(const struct login *login, const struct url *url)
{
	return login->password &&
	       (!url->user || !login->user || text_equal(login->user, url->user));
}

/* libcurl reads this file for its own transfers, but tells nobody what it found. */
bool login_from_netrc(struct arena *arena, const struct url *url, struct login *login)
{
	const char *text = file_peek(arena, home_expand(arena, "~/.netrc")), *word;
	bool is_ours = false;

	/* The file does not say for which protocol a login is meant. */
	if (!text_equal(url->scheme, "https") && !url_host_is_loopback(url->host))
		return false;
	while (text && (word = take_word(arena, &text))) {
		if (word[0] == '#') {
			text = strchr(text, '\n');
		} else if (text_equal(word, "macdef")) {
			text = strstr(text, "\n\n");
		} else if (text_equal(word, "machine") || text_equal(word, "default")) {
			const char *host = word[0] == 'm' ? take_word(arena, &text) : NULL;

			if (is_ours && serves(login, url))
				break;
			is_ours = host ? strcasecmp(host, url->host) == 0 : word[0] == 'd';
			*login = (struct login){ url->user };
		} else if (text_equal(word, "login")) {
			login->user = take_word(arena, &text);
		} else if (text_equal(word, "password")) {
			login->password = take_word(arena, &text);
		}
	}
	return is_ours && serves(login, url);
}

static const char *answer_to(struct arena *arena, const struct buf *answers, const char *key)
{
	const char *line = strstr(buf_text(answers), arena_printf(arena, "\n%s=", key));
	const char *value = line ? strchr(line, '=') + 1 : NULL;

	return value ? arena_copy(arena, value, strcspn(value, "\n")) : NULL;
}

bool login_from_helpers(struct arena *arena, const struct url *url, struct login *login)
{
	AUTO(output_free) struct output output = { 0 };
	const char *host =
		strchr(url->host, ':') ? arena_printf(arena, "[%s]", url->host) : url->host;
	struct proc git = {
		WORDS("/usr/bin/env", "GIT_TERMINAL_PROMPT=0", "git", "credential", "fill"),
		(const char *const *)environ,
		.dir = "/", /* where no repository's own settings apply */
		.input = arena_printf(arena, "protocol=%s\nhost=%s%s%s\npath=%s\n%s%s\n",
				      url->scheme, host, url->port ? ":" : "",
				      url->port ? url->port : "", url->path + 1,
				      url->user ? "username=" : "", url->user ? url->user : ""),
	};
	struct err ignored;

	/* libcurl's parser refuses a line break, even an encoded one, so no part can add a line. */
	if (proc_run(&git, &output, &ignored) < 0)
		return false;
	*login = (struct login){ answer_to(arena, &output.out, "username"),
				 answer_to(arena, &output.out, "password") };
	return login->password != NULL;
}
