/* Help, from the command table. */
#include <string.h>

#include "orchestrator/cli/command.h"

const char *option_usage(struct arena *arena, const struct option *option)
{
	const char *usage = arena_printf(arena, "--%s", option->name);

	if (option->letter)
		usage = arena_printf(arena, "-%c, %s", option->letter, usage);
	if (option->kind == OPTION_FLAG)
		return usage;
	return arena_printf(arena, option->kind == OPTION_VALUE ? "%s %s" : "%s [%s]", usage,
			    option->value_name);
}

static void add_options(const struct option *options, struct buf *out)
{
	AUTO(arena_free) struct arena arena = { 0 };

	for (const struct option *option = options; option && option->name; option++)
		buf_printf(out, "  %-21s %s\n", option_usage(&arena, option), option->help);
}

void help_overview(struct buf *out)
{
	buf_puts(out, "pinlab: " HELP_PURPOSE "\n\n"
		      "Usage: pinlab COMMAND [OPTION]...\n\nCommands:\n");
	for (const struct command *const *command = commands; *command; command++) {
		if ((*command)->summary)
			buf_printf(out, "  %-12s %s\n", (*command)->name, (*command)->summary);
	}
	buf_puts(out, "\nOptions of every command:\n");
	add_options(common_options, out);
	buf_puts(out, "\nExit status: " HELP_EXIT_STATUS "\n\n"
		      "Start with 'pinlab measure' or 'pinlab up'.\n'pinlab COMMAND --help' has "
		      "examples.\n");
}

void help_command(const struct command *command, struct buf *out)
{
	buf_printf(out, "Usage: pinlab %s [OPTION]...%s%s\n\n%s\n\nOptions:\n", command->name,
		   command->operands ? " " : "", command->operands ? command->operands : "",
		   command->description);
	add_options(command->options, out);
	add_options(common_options, out);
	buf_puts(out, "\nExamples:\n");
	for (const char *const *example = command->examples; *example; example++)
		buf_printf(out, "  pinlab %s\n", *example);
}
