#include "pins/set/assignments.h"

#include <string.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define NAME LOWER CAPITALS ".-"
#define BREAKS " \t\n;&|()"
#define QUOTES "\"'"

/* A word, or a part of one. */
struct piece {
	const char *text;
	size_t word, start;
	char quote; /* that was around it in a script */
};

/* The words of the command line, or of a script among them. */
struct line {
	VEC(struct piece) pieces;
	bool is_script;
};

struct search {
	struct arena *arena;
	VEC(struct piece) scripts; /* grows while it is read */
	struct assignments found;
};

static const char *const setters[] = { "--env",	      "--setenv", "--set-env", "--environment",
				       "--build-arg", "-env",	  NULL };

/* Whether a word is a row of short options, such as -it, that ends in one of `letters`. */
static bool is_short_option(const char *word, const char *letters)
{
	size_t len = strlen(word);

	return len > 1 && word[0] == '-' && strspn(word + 1, LOWER CAPITALS) == len - 1 &&
	       strchr(letters, word[len - 1]);
}

static bool is_setter(const char *word)
{
	return is_short_option(word, "eE") || text_index(setters, word) >= 0;
}

/* Whether the next word may be this option's value, and neither a variable nor a script. */
static bool takes_setting(const char *word)
{
	return word[0] == '-' && !strchr(word, '=') && !is_setter(word) &&
	       text_index(WORDS("-", "--", "--command", "--split-string"), word) < 0;
}

bool assignments_is_script(const char *before, const char *word)
{
	if (is_short_option(before, "cS"))
		return strpbrk(word, BREAKS);
	return !takes_setting(before) &&
	       (word[0] != '-' || text_after(word, "--command=") || text_after(word, "-S")) &&
	       strpbrk(word, BREAKS);
}

static struct piece rest_of(struct piece piece, size_t skipped)
{
	piece.text += skipped;
	piece.start += skipped;
	return piece;
}

static struct piece unquoted(struct arena *arena, struct piece piece)
{
	size_t len = strlen(piece.text);

	if (len < 2 || !strchr(QUOTES, piece.text[0]) ||
	    strchr(piece.text + 1, piece.text[0]) != piece.text + len - 1)
		return piece;
	return (struct piece){ arena_copy(arena, piece.text + 1, len - 2), piece.word,
			       piece.start + 1, piece.text[0] };
}

/* Where only a shell could tell the end of a variable's value, it has all the rest. */
static size_t token_length(const char *text)
{
	const char *at = text;
	char quote = 0;

	for (; *at && (quote || !strchr(BREAKS, *at)); at++) {
		if (quote != '\'' &&
		    (strchr("\\`", *at) || text_after(at, "$(") ||
		     (text_after(at, "${") && at[2 + strspn(at + 2, LOWER CAPITALS)] != '}')) &&
		    memchr(text, '=', (size_t)(at - text)))
			return strlen(text);
		if (*at == '\\' && quote != '\'' && at[1]) {
			if (!quote && strchr(QUOTES, at[1]) && at[2 + strspn(at + 2, NAME)] == '=')
				return strlen(text);
			at++;
		} else if (*at == quote) {
			quote = 0;
		} else if (!quote && strchr(QUOTES, *at)) {
			quote = *at;
		}
	}
	return (size_t)(at - text);
}

static struct line split_script(struct arena *arena, struct piece script)
{
	struct line line = { .is_script = true };

	while (*script.text) {
		size_t len = token_length(script.text);
		struct piece token = { arena_copy(arena, script.text, len ? len : 1), script.word,
				       script.start };

		if (!strchr(" \t", token.text[0]))
			*VEC_PUSH(arena, &line.pieces) = unquoted(arena, token);
		script = rest_of(script, len ? len : 1);
	}
	return line;
}

/* In a script, "$OTHER" names a value and gives none. */
static bool is_reference(struct piece value)
{
	return value.quote != '\'' && value.text[0] == '$' && value.text[1] &&
	       !value.text[1 + strspn(value.text + 1, CAPITALS "{}")];
}

static void add(struct search *search, const struct line *line, const char *name,
		struct piece value)
{
	if (line->is_script)
		value = unquoted(search->arena, value);
	if (!line->is_script || !is_reference(value))
		*VEC_PUSH(search->arena, &search->found) =
			(struct assignment){ name, value.word, value.start, strlen(value.text) };
}

/* Notes `piece` if it reads NAME=VALUE. */
static bool add_pair(struct search *search, const struct line *line, struct piece piece)
{
	size_t len;

	piece = rest_of(piece, strspn(piece.text, QUOTES "\\`"));
	len = strcspn(piece.text, "=/" BREAKS);
	if (len == 0 || piece.text[0] == '-' || piece.text[len] != '=')
		return false;
	add(search, line, arena_copy(search->arena, piece.text, len), rest_of(piece, len + 1));
	return true;
}

/* The length of the --env= or -e that a word starts with, or 0. */
static size_t setter_length(struct arena *arena, const char *word)
{
	size_t name = strcspn(word, "="),
	       letters = word[0] == '-' ? 1 + strspn(word + 1, "dit") : 0;

	if (word[name] && is_setter(arena_copy(arena, word, name)) &&
	    (word[1] == '-' || strchr(word + name + 1, '=')))
		return name + 1;
	return letters && word[name] && strchr("eE", word[letters]) ? letters + 1 : 0;
}

/* systemd's Environment= holds a list of them. */
static bool add_property(struct search *search, struct piece piece)
{
	for (const char *const *prefix =
		     WORDS("Environment=", "-pEnvironment=", "--property=Environment=");
	     *prefix; prefix++) {
		if (text_after(piece.text, *prefix)) {
			*VEC_PUSH(search->arena, &search->scripts) =
				rest_of(piece, strlen(*prefix));
			return true;
		}
	}
	return false;
}

/* Whether the options that follow a word come before variables, as those of env do. */
static bool opens_list(const char *word)
{
	return text_index(WORDS("env", "sudo", "export", "declare", "local"), basename(word)) >= 0;
}

static void read_piece(struct search *search, const struct line *line, struct piece piece,
		       const char *before, bool is_in_list)
{
	size_t setter = setter_length(search->arena, piece.text);
	bool is_script = assignments_is_script(before, piece.text) ||
			 (piece.text[strcspn(piece.text, "=" BREAKS)] == ' ');
	bool is_command = is_script && is_short_option(before, "cS");

	if (add_property(search, piece) ||
	    (setter && add_pair(search, line, rest_of(piece, setter))))
		return;
	if (!is_command &&
	    (is_in_list || !takes_setting(before) ||
	     piece.text[strspn(piece.text, CAPITALS)] == '=') &&
	    add_pair(search, line, piece))
		return;
	if (!is_script)
		return;
	/* A script's word that is not in quotes would come round again. */
	if (!line->is_script || piece.quote)
		*VEC_PUSH(search->arena, &search->scripts) = rest_of(
			piece, piece.text[0] == '-' ? strcspn(piece.text, "=S") +
							      (strpbrk(piece.text, "=S") != NULL)
						    : 0);
	else if (!add_pair(search, line, piece) && strchr(piece.text, '='))
		add(search, line, "", rest_of(piece, strcspn(piece.text, "=") + 1));
}

static void read_line(struct search *search, const struct line *line)
{
	bool is_in_list = false;

	for (size_t i = 0; i < line->pieces.len; i++) {
		struct piece piece = line->pieces.at[i];
		const char *before = i > 0 ? line->pieces.at[i - 1].text : "";

		if (i > 1 && text_equal(line->pieces.at[i - 2].text, "--setenv") &&
		    !strchr(before, '=')) {
			add(search, line, before, piece);
			continue;
		}
		read_piece(search, line, piece, before, is_in_list);
		is_in_list = opens_list(piece.text) ||
			     (is_in_list &&
			      (piece.text[0] == '-' || strchr(piece.text, '=') ||
			       is_short_option(before, "ugC") ||
			       text_index(WORDS("--unset", "--chdir", "--user"), before) >= 0));
	}
}

struct assignments assignments_find(struct arena *arena, const struct strs *words)
{
	struct search search = { arena };
	struct line line = { 0 };

	for (size_t i = 0; i < words->len; i++)
		*VEC_PUSH(arena, &line.pieces) = (struct piece){ words->at[i], i };
	read_line(&search, &line);
	for (size_t i = 0; i < search.scripts.len; i++) {
		line = split_script(arena, search.scripts.at[i]);
		read_line(&search, &line);
	}
	return search.found;
}
