#include "pins/set/line.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "pins/set/set.h"

enum {
	LONGEST_NAME = 64
};

/* A program that only starts the one that follows it. */
static const struct launcher {
	const char *name;
	const char *letters;	   /* its short options that take a value */
	const char *const *valued; /* and its long ones */
	size_t operands;	   /* before the program */
} launchers[] = {
	{ "env", "uCa", WORDS("--unset", "--chdir", "--argv0") },
	{ "sudo", "ugCDpRrtTU", WORDS("--user", "--group", "--chdir") },
	{ "doas", "uC" },
	{ "runuser", "ugG", WORDS("--user", "--group") },
	{ "setpriv", "",
	  WORDS("--reuid", "--regid", "--groups", "--inh-caps", "--ambient-caps", "--bounding-set",
		"--pdeathsig") },
	{ "setsid", "" },
	{ "nohup", "" },
	{ "nice", "n", WORDS("--adjustment") },
	{ "ionice", "cn", WORDS("--class", "--classdata") },
	{ "stdbuf", "ioe" },
	{ "timeout", "ks", WORDS("--kill-after", "--signal"), 1 },
	{ "taskset", "", .operands = 1 },
	{ "npx", "p", WORDS("--package") },
	{ "sh", "o" },
	{ "bash", "oO" },
	{ "python3", "WX" },
	{ "python", "WX" },
	{ "node", "r", WORDS("--require") },
};

static const struct launcher *launcher_of(const char *word)
{
	ARRAY_EACH(launcher, launchers) {
		if (text_equal(launcher->name, path_base(word)))
			return launcher;
	}
	return NULL;
}

static bool takes_value(const struct launcher *launcher, const char *option)
{
	if (option[1] == '-')
		return launcher->valued && text_index(launcher->valued, option) >= 0;
	/* Only the last letter of a group can take the next word. */
	return option[1] && strcspn(option + 1, launcher->letters) == strlen(option + 2);
}

static bool is_assignment(const char *word)
{
	return word[strcspn(word, "=/ ")] == '=';
}

/* Where the program stands that the launcher at `at` starts. It may be past the end. */
static size_t skip(const struct launcher *launcher, const struct strs *words, size_t at)
{
	for (at++; at < words->len; at++) {
		if (words->at[at][0] == '-')
			at += takes_value(launcher, words->at[at]);
		else if (!is_assignment(words->at[at]))
			break;
	}
	return at + launcher->operands;
}

const char *line_program(const struct strs *words)
{
	const struct launcher *launcher;
	size_t at = 0;

	while ((launcher = launcher_of(words->at[at]))) {
		size_t next = skip(launcher, words, at);

		/* Neither the text of a script nor a hole such as {probe} names a program. */
		if (next >= words->len || strpbrk(words->at[next], " \n{$"))
			break;
		at = next;
	}
	return words->at[at];
}

const char *line_name(struct arena *arena, const struct strs *words)
{
	const char *base = path_base(line_program(words));
	char *name;

	while (*base && !isalnum((unsigned char)*base))
		base++;
	name = arena_copy(arena, base, strnlen(base, LONGEST_NAME));
	for (char *at = name; *at; at++) {
		if (!isalnum((unsigned char)*at) && !strchr("._-+", *at))
			*at = '-';
	}
	while (text_ends_with(name, "-"))
		name[strlen(name) - 1] = '\0';
	return name[0] ? name : "wrapper";
}

const struct strs *line_of(const struct target *target)
{
	return target->typed.len > 0 ? &target->typed : &target->exec;
}
