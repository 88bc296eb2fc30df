/* From the command line to a call. Options may stand anywhere, and "--" ends them. */
#include <string.h>

#include "base/home.h"
#include "orchestrator/cli/command.h"

struct words {
	char *const *at;
	char *const *end;
};

static const struct option *find_in(const struct option *table, const char *word, size_t len)
{
	for (; table && table->name; table++) {
		if (word[1] == '-'
			    ? strlen(table->name) == len - 2 && text_after(word + 2, table->name)
			    : table->letter == word[1])
			return table;
	}
	return NULL;
}

static int unknown_option(struct call *call, const char *word, size_t len, struct err *err)
{
	const struct option *tables[] = { call->command ? call->command->options : NULL,
					  common_options };
	const char *name = arena_copy(&call->arena, word, len);
	struct strs known = { 0 };

	ARRAY_EACH(table, tables) {
		for (const struct option *option = *table; option && option->name; option++)
			strs_add(&call->arena, &known,
				 arena_printf(&call->arena, "--%s", option->name));
	}
	return err_set(err, ERR_INPUT, "unknown option '%s'%s; %s", name,
		       call->command ? "" : " before the command",
		       text_suggest(&call->arena, name, known.at));
}

/* "--update NAME" takes NAME only once the command has its operands: "--update local" is a set. */
static bool takes_next(const struct call *call, const struct option *option,
		       const struct words *words)
{
	if (words->at == words->end)
		return false;
	if (option->kind != OPTION_MAYBE_VALUE)
		return option->kind == OPTION_VALUE && !text_after(*words->at, "--");
	return **words->at != '-' && call->command &&
	       (call->operands.len >= call->command->least ||
		(words->at + 1 < words->end && words->at[1][0] != '-'));
}

/* A shell leaves ~ alone in --lab=~/x, NAME=~/x and vm:~/x, and so does a CI job's list of words.
 */
static int expand_home(struct call *call, const char **word, size_t start, struct err *err)
{
	const char *path = home_expand(&call->arena, *word + start);

	if (text_equal(path, "~") || text_after(path, "~/"))
		return err_set(err, ERR_INPUT,
			       "'%s': there is no home directory; write the path out", *word);
	*word = arena_printf(&call->arena, "%.*s%s", (int)start, *word, path);
	return 0;
}

/* Where in an option's value a path would start. */
static size_t start_of_path(const struct option *option, const char *value)
{
	if (strchr(option->value_name, '=') && strchr(value, '='))
		return strcspn(value, "=") + 1;
	return text_after(value, "vm:") ? strlen("vm:") : 0;
}

static int read_option(struct call *call, const char *word, struct words *words, struct err *err)
{
	size_t len = word[1] == '-' ? strcspn(word, "=") : 2;
	const struct option *option =
		find_in(call->command ? call->command->options : NULL, word, len);
	const char *value = word[len] ? word + len + (word[len] == '=') : NULL;

	if (!option && !(option = find_in(common_options, word, len)))
		return unknown_option(call, word, len, err);
	if (!value && takes_next(call, option, words))
		value = *words->at++;
	if (option->kind == OPTION_FLAG && value)
		return err_set(err, ERR_INPUT, "--%s takes no value", option->name);
	if (value ? !value[0] : option->kind == OPTION_VALUE)
		return err_set(err, ERR_INPUT, "--%s needs a value: --%s %s", option->name,
			       option->name, option->value_name);
	if (value && expand_home(call, &value, start_of_path(option, value), err) < 0)
		return -1;
	*VEC_PUSH(&call->arena, &call->options) = (struct given){ option, value };
	return 0;
}

/* `name` gathers the words of a command's name until they make one. */
static int read_command(struct call *call, const char **name, const char *word, struct err *err)
{
	struct arena *arena = &call->arena;
	struct strs known = { 0 };
	bool may_go_on = false;

	if (!*name && strcmp(word, "help") == 0)
		return read_option(call, "--help", &(struct words){ 0 }, err);
	*name = *name ? arena_printf(arena, "%s %s", *name, word) : word;
	for (const struct command *const *command = commands; *command; command++) {
		const char *rest = text_after((*command)->name, *name);

		if (rest && !*rest)
			call->command = *command;
		may_go_on |= rest && *rest == ' ';
		if ((*command)->summary)
			strs_add(arena, &known, (*command)->name);
	}
	if (call->command || may_go_on)
		return 0;
	return err_set(err, ERR_INPUT, "unknown command '%s'; %s", *name,
		       text_suggest(arena, *name, known.at));
}

/* Another program's words are taken as typed, and its options must never be read as ours. */
static int read_operand(struct call *call, const char *word, bool options_ended, struct err *err)
{
	const struct command *command = call->command;

	if (command->takes_line && !options_ended)
		return err_set(
			err, ERR_INPUT,
			"unexpected '%.*s'; the wrapper's line goes after '--', as in: pinlab %s",
			(int)strcspn(word, "= "), word, command->examples[0]);
	if (!command->takes_line && expand_home(call, &word, 0, err) < 0)
		return -1;
	strs_add(&call->arena, &call->operands, word);
	return 0;
}

static int apply_settings(struct call *call, struct err *err)
{
	struct settings *settings = &call->settings;

	*settings = settings_defaults();
	settings->offline = call_has(call, "offline");
	settings->quiet = call_has(call, "quiet");
	VEC_EACH(given, &call->options) {
		if (strcmp(given->option->name, "mirror") == 0 &&
		    settings_add_mirror(&call->arena, settings, given->value, err) < 0)
			return -1;
		if (strcmp(given->option->name, "limit") == 0 &&
		    limits_assign(settings->limits, given->value, err) < 0)
			return -1;
	}
	return 0;
}

static int check_operands(const struct call *call, struct err *err)
{
	const struct command *command = call->command;

	if (call->operands.len < command->least)
		return err_set(err, ERR_INPUT, "%s needs %s, as in: pinlab %s", command->name,
			       command->operands, command->examples[0]);
	if (call->operands.len > command->most)
		return err_set(err, ERR_INPUT, "unexpected '%s'; see 'pinlab %s --help'",
			       call->operands.at[command->most], command->name);
	return 0;
}

/* A query may begin with a comment, and no option's name has a blank in it. */
static bool is_option(const char *word)
{
	return word[0] == '-' && word[1] && strcspn(word, " \t\n") >= strcspn(word, "=");
}

int call_parse(struct call *call, int argc, char *const argv[], struct err *err)
{
	struct words words = { argv + (argc > 0), argv + argc };
	bool options_ended = false;
	const char *name = NULL;

	call->program = argc > 0 ? argv[0] : "pinlab";
	while (words.at < words.end) {
		const char *word = *words.at++;
		int result = 0;

		if (!options_ended && strcmp(word, "--") == 0)
			options_ended = true;
		else if (!options_ended && is_option(word))
			result = read_option(call, word, &words, err);
		else if (!call->command)
			result = read_command(call, &name, word, err);
		else
			result = read_operand(call, word, options_ended, err);
		if (result < 0)
			return -1;
	}
	if (call->command && !call_has(call, "help") && !call_has(call, "version") &&
	    check_operands(call, err) < 0)
		return -1;
	return apply_settings(call, err);
}
