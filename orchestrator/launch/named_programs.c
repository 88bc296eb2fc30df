#include "orchestrator/launch/named_programs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/elf.h"
#include "base/file.h"
#include "orchestrator/launch/known_programs.h"

/* Where a daemon's programs are, though a user's PATH may lack it. */
#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

enum {
	MOST_COMMANDS = 256
};

static const struct limit script_size = { "script-size", UNIT_BYTES, 1 << 18 };

struct reading {
	struct arena *arena;
	VEC(struct strs) commands; /* grows while it is read */
	struct strs found;
};

static bool is_executable(const char *path)
{
	return file_is_regular(path) && access(path, X_OK) == 0;
}

const char *named_program_find(struct arena *arena, const char *word)
{
	const char *own = getenv("PATH");
	struct strs dirs;

	if (strchr(word, '/'))
		return is_executable(word) ? word : NULL;
	dirs = text_split(arena, arena_printf(arena, "%s:" SYSTEM_PATH, own ? own : ""), ":");
	VEC_EACH(dir, &dirs) {
		const char *path = path_join(arena, *dir, word);

		if (is_executable(path))
			return path;
	}
	return NULL;
}

/* Of a script's commands, only one that is given the guest's can stand in front of it. */
static void add_if_it_leads_on(struct reading *reading, const char *text)
{
	struct strs words = text_split(reading->arena, text, " \t\"'");
	size_t first = 0;

	while (first < words.len &&
	       text_index(WORDS("if", "then", "else", "do", "{", "!", "command"),
			  words.at[first]) >= 0)
		first++;
	if (first == words.len ||
	    text_index(WORDS("echo", "printf", "logger", "set", "for", "case", "test", "[", "[["),
		       words.at[first]) >= 0)
		return;
	if (strs_has(&words, "exec") || strstr(text, "$@") || strstr(text, "${@") ||
	    strstr(text, "$*") || strstr(text, "{probe}") || strstr(text, "{command}"))
		*VEC_PUSH(reading->arena, &reading->commands) =
			(struct strs){ words.at + first, words.len - first };
}

static void read_shell_text(struct reading *reading, const char *text)
{
	struct arena *arena = reading->arena;
	struct strs lines = text_split(arena, text_replace(arena, text, "\\\n", " "), "\n");

	VEC_EACH(line, &lines) {
		const char *comment = **line == '#' ? *line : strstr(*line, " #");
		struct strs commands = text_split(
			arena,
			comment ? arena_copy(arena, *line, (size_t)(comment - *line)) : *line,
			";&|()");

		VEC_EACH(command, &commands)
			add_if_it_leads_on(reading, *command);
	}
}

/* A "#!" line overrides `is_for_shell`. */
static void add_script(struct reading *reading, const char *path, bool is_for_shell)
{
	AUTO(buf_free) struct buf text = { 0 };
	struct arena *arena = reading->arena;
	struct err ignored;

	if (strs_has(&reading->found, path))
		return;
	strs_add(arena, &reading->found, path);
	if (file_read(path, &script_size, &text, &ignored) < 0)
		return;
	if (text_after(buf_text(&text), "#!")) {
		struct strs words = text_split(
			arena, arena_copy(arena, text.data + 2, strcspn(text.data + 2, "\n")),
			" \t");

		is_for_shell = false;
		VEC_EACH(word, &words)
			is_for_shell |= known_program_role(path_base(*word)) == ROLE_SHELL;
		*VEC_PUSH(arena, &reading->commands) = words;
	}
	if (is_for_shell)
		read_shell_text(reading, buf_text(&text));
}

/* Returns its role. A script is the user's own, whatever it is called. */
static enum program_role add_program(struct reading *reading, const char *path)
{
	enum program_role role = known_program_role(path_base(path));
	struct err ignored;
	AUTO(close_fd) int fd = file_open(path, O_RDONLY, &ignored);

	/* A file that is no program, and has no "#!" either, is given to a shell. */
	if (fd >= 0 && elf_file_bits(fd) == 0) {
		add_script(reading, path, true);
		return role == ROLE_ENGINE ? role : ROLE_UNKNOWN;
	}
	if (role != ROLE_LAUNCHER && role != ROLE_SHELL)
		strs_add_unique(reading->arena, &reading->found, path);
	return role;
}

/* Whether a word is the next program if there is one so called, after a program with `role`. */
static bool may_be_next(enum program_role role, const char *before, const char *word)
{
	enum program_role own = known_program_role(path_base(word));

	if (word[0] == '-' ||
	    (own == ROLE_UNKNOWN && role == ROLE_LAUNCHER &&
	     text_index(WORDS("-u", "-g", "--user", "--group"), before) >= 0) ||
	    text_index(WORDS("--reuid", "--regid"), before) >= 0)
		return false;
	if (role == ROLE_LAUNCHER || role == ROLE_PREFIX || text_equal(before, "--"))
		return true;
	/* A sandbox's options name files to mount, and an unknown program's may name anything. */
	if (strchr(word, '/'))
		return role == ROLE_UNKNOWN && before[0] != '-';
	return own == ROLE_PREFIX || own == ROLE_SHELL ||
	       (own == ROLE_SANDBOX && role == ROLE_UNKNOWN);
}

/* Takes a word that follows a shell or an interpreter, and returns the role from there on. */
static enum program_role read_operand(struct reading *reading, enum program_role role,
				      const char *before, const char *word)
{
	bool is_inline = before[0] == '-' && before[1] != '-' &&
			 strpbrk(before, role == ROLE_SHELL ? "c" : "cem");

	if (word[0] == '-' || (!is_inline && !file_is_regular(word)))
		return role;
	if (!is_inline)
		add_script(reading, word, role == ROLE_SHELL);
	else if (role == ROLE_SHELL)
		read_shell_text(reading, word);
	return ROLE_UNKNOWN;
}

static void read_command(struct reading *reading, struct strs words)
{
	enum program_role role = ROLE_LAUNCHER;

	/* What follows an engine is in an image, not on this host. */
	for (size_t i = 0; i < words.len && role != ROLE_ENGINE; i++) {
		const char *before = i > 0 ? words.at[i - 1] : "", *word = words.at[i], *path;

		if (role == ROLE_SHELL || role == ROLE_INTERPRETER)
			role = read_operand(reading, role, before, word);
		else if (may_be_next(role, before, word) &&
			 (path = named_program_find(reading->arena, word)))
			role = add_program(reading, path);
	}
}

struct strs named_programs(struct arena *arena, const struct strs *words)
{
	struct reading reading = { arena };
	struct strs *first = VEC_PUSH(arena, &reading.commands);

	strs_add_all(arena, first, words->at);
	/* A wrapper may be a script in this directory. */
	if (first->len > 0 && !named_program_find(arena, first->at[0]))
		first->at[0] = path_join(arena, ".", first->at[0]);
	for (size_t i = 0; i < reading.commands.len && i < MOST_COMMANDS; i++)
		read_command(&reading, reading.commands.at[i]);
	return reading.found;
}
