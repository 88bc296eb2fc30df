/* Turns a typed command line into one that may be stored. Each rule marks bytes; runs become holes.
 */
#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/file.h"
#include "base/url.h"
#include "pins/set/arguments.h"
#include "pins/set/assignments.h"

#define BLANKS " \t\n"
#define QUOTES "\"'"

enum {
	SHORTEST_VALUE = 4,  /* less than this is in any line by chance */
	SHORTEST_INSIDE = 8, /* and less than this, inside some other word */
	LONGEST_ID = 6,	     /* a number such as a uid or a port */
};

struct word {
	const char *text;
	bool *is_hidden; /* for each byte, and false for the NUL */
};

struct command {
	struct arena *arena;
	VEC(struct word) words;
};

static void hide(struct word *word, size_t start, size_t end)
{
	while (start < end)
		word->is_hidden[start++] = true;
}

static const char *variable_name(struct arena *arena, const char *entry)
{
	return arena_copy(arena, entry, strcspn(entry, "="));
}

static const char *variable_value(const char *entry)
{
	return strchr(entry, '=') ? strchr(entry, '=') + 1 : "";
}

static void hide_assignments(struct command *command, const struct strs *words)
{
	struct assignments assignments = assignments_find(command->arena, words);

	VEC_EACH(one, &assignments) {
		const char *value =
			arena_copy(command->arena, words->at[one->word] + one->start, one->len);

		if (!argument_variable_is_harmless(one->name, value))
			hide(&command->words.at[one->word], one->start, one->start + one->len);
	}
}

/* A secret may have blanks and commas in it, and so go on past its field. */
static void hide_doubt(struct word *word, const struct argument_doubt *doubt, bool is_script)
{
	const char *text = word->text;
	size_t start = doubt->secret, end = doubt->start + strlen(doubt->field);

	if (doubt->is_first && !is_script) {
		hide(word, start == doubt->start ? 0 : start, strlen(text));
	} else if (doubt->start > 0 && strchr(QUOTES, text[doubt->start - 1])) {
		hide(word, start, (size_t)(strchrnul(text + end, text[doubt->start - 1]) - text));
	} else {
		hide(word, start, end + strcspn(text + end, BLANKS QUOTES));
	}
}

/* Whether an earlier rule, which knew where the secret ends, has taken it. */
static bool is_covered(const struct word *word, const struct argument_doubt *doubt)
{
	return word->is_hidden[doubt->secret] &&
	       word->is_hidden[doubt->start + strlen(doubt->field) - 1];
}

static void hide_doubts(struct command *command)
{
	struct argument_scan scan = { .arena = command->arena };
	const char *before = "";

	VEC_EACH(word, &command->words) {
		struct argument_doubts doubts = argument_scan_word(&scan, word->text);

		VEC_EACH(doubt, &doubts) {
			if (word > command->words.at && !is_covered(word, doubt))
				hide_doubt(word, doubt, assignments_is_script(before, word->text));
		}
		before = word->text;
	}
}

/* Hides from the first part of an address that redaction changes to the last. */
static void hide_login(struct arena *arena, struct word *word)
{
	const char *text = word->text, *safe = url_redact_text(arena, text);
	size_t start = 0, end = strlen(text), safe_end = strlen(safe);

	if (text_equal(text, safe))
		return;
	while (text[start] == safe[start])
		start++;
	while (start > 0 && !strchr("/?#=" BLANKS QUOTES, text[start - 1]))
		start--;
	for (; end > start && safe_end > start && text[end - 1] == safe[safe_end - 1]; safe_end--)
		end--;
	if (end > start && text[end - 1] == '@')
		end--;
	hide(word, start, end + strcspn(text + end, "@" BLANKS QUOTES));
}

/* Whether the text at `at` is part of an option's name, or of a path that exists. */
static bool is_there_by_chance(struct arena *arena, const char *text, const char *at, size_t len)
{
	const char *start = at;

	if (text_after(text, "--") && at + len <= text + strcspn(text, "=" BLANKS))
		return true;
	while (start > text && !strchr("=:," BLANKS, start[-1]))
		start--;
	start = arena_copy(arena, start,
			   (size_t)(at - start) + len + strcspn(at + len, ":," BLANKS));
	return strchr(start, '/') && file_exists(start);
}

static void hide_everywhere(struct command *command, const char *value, bool is_credential)
{
	size_t len = strlen(value);

	if (len < SHORTEST_VALUE ||
	    (!is_credential && len <= LONGEST_ID && strspn(value, "0123456789") == len))
		return;
	VEC_EACH(word, &command->words) {
		const char *text = word->text;

		for (const char *at = text; (at = strstr(at, value)); at++) {
			bool is_inside = (at > text && isalnum((unsigned char)at[-1])) ||
					 isalnum((unsigned char)at[len]);
			bool is_program = word == command->words.at;

			if ((is_inside && len < SHORTEST_INSIDE && !is_credential) ||
			    (!is_credential &&
			     (is_program || is_there_by_chance(command->arena, text, at, len))))
				continue;
			hide(word, (size_t)(at - text), (size_t)(at - text) + len);
		}
	}
}

static void hide_variables(struct command *command)
{
	for (char **entry = environ; entry && *entry; entry++) {
		const char *name = variable_name(command->arena, *entry);

		if (!argument_value_is_public(name, variable_value(*entry)))
			hide_everywhere(command, variable_value(*entry),
					argument_names_credential(command->arena, name));
	}
}

static const char *hole_for(struct arena *arena, const char *secret)
{
	for (char **entry = environ; entry && *entry; entry++) {
		const char *name = variable_name(arena, *entry);

		if (text_equal(variable_value(*entry), secret) &&
		    strlen(secret) >= SHORTEST_VALUE && !text_equal(name, "_") &&
		    !strpbrk(name, "{}"))
			return arena_printf(arena, VARIABLE_HOLE "%s}", name);
	}
	return WITHHELD_HOLE;
}

static const char *with_holes(struct arena *arena, const struct word *word, struct strs *secrets)
{
	AUTO(buf_free) struct buf out = { 0 };

	for (size_t at = 0, len; word->text[at]; at += len ? len : 1) {
		const char *secret;

		for (len = 0; word->is_hidden[at + len];)
			len++;
		if (len == 0) {
			buf_add(&out, word->text + at, 1);
			continue;
		}
		secret = arena_copy(arena, word->text + at, len);
		buf_puts(&out, hole_for(arena, secret));
		if (!argument_value_is_public("", secret))
			strs_add_unique(arena, secrets, secret);
	}
	return arena_strdup(arena, buf_text(&out));
}

/* What is a secret in one place is one in every other. */
static void hide_repeats(struct command *command)
{
	struct strs secrets = { 0 };

	VEC_EACH(word, &command->words)
		with_holes(command->arena, word, &secrets);
	VEC_EACH(secret, &secrets) {
		if (strlen(*secret) >= SHORTEST_INSIDE)
			hide_everywhere(command, *secret, false);
	}
}

/* Whether a set could hold the word next. Only then does the scan move on. */
static bool is_accepted(struct argument_scan *scan, const char *word)
{
	size_t fields = scan->before.len;

	if (argument_scan_word(scan, word).len == 0 && !argument_has_login(word))
		return true;
	scan->before.len = fields;
	return false;
}

struct strs arguments_withhold(struct arena *arena, const struct strs *words, struct strs *secrets)
{
	struct argument_scan scan = { .arena = arena };
	struct command command = { arena };
	struct strs stored = { 0 };

	command.words.at = arena_alloc(arena, words->len * sizeof(struct word));
	VEC_EACH(text, words)
		command.words.at[command.words.len++] =
			(struct word){ *text,
				       arena_alloc(arena, (strlen(*text) + 1) * sizeof(bool)) };
	hide_assignments(&command, words);
	VEC_EACH(word, &command.words)
		hide_login(arena, word);
	hide_doubts(&command);
	hide_variables(&command);
	hide_repeats(&command);
	VEC_EACH(word, &command.words) {
		const char *text = with_holes(arena, word, secrets);
		bool is_program = word == command.words.at && !strpbrk(text, "=" BLANKS);

		if (!is_accepted(&scan, text) && !is_program) {
			hide(word, 0, strlen(word->text));
			text = with_holes(arena, word, secrets);
			argument_scan_word(&scan, text);
		}
		strs_add(arena, &stored, text);
	}
	return stored;
}
