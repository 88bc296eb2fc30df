/* The probe's commands, and its way of reading and reporting. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "images/guest/probe.h"

static void print_string(const char *text)
{
	putchar('"');
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
			printf("\\u%04x", *at);
		else
			putchar(*at);
	}
	putchar('"');
}

void report(const char *const pairs[], size_t count)
{
	for (size_t i = 0; i + 1 < count; i += 2) {
		if (!pairs[i + 1])
			continue;
		putchar(i == 0 ? '{' : ',');
		print_string(pairs[i]);
		putchar(':');
		print_string(pairs[i + 1]);
	}
	puts("}");
	fflush(stdout);
}

char *slurp(struct arena *arena, const char *path)
{
	AUTO(buf_free) struct buf text = { 0 };
	int fd = open(path, O_RDONLY | O_CLOEXEC), cause;
	char block[4096];
	ssize_t got;

	if (fd < 0)
		return NULL;
	while ((got = read(fd, block, sizeof block)) > 0)
		buf_add(&text, block, (size_t)got);
	cause = errno;
	close(fd);
	errno = cause;
	for (size_t i = 0; i < text.len; i++) {
		if (text.data[i] == '\0')
			text.data[i] = '\n';
	}
	return got < 0 ? NULL : arena_copy(arena, text.data, text.len);
}

static const struct guest_command *find_command(const char *name)
{
	for (const struct guest_command *const *file = guest_commands; *file; file++) {
		for (const struct guest_command *command = *file; command->name; command++) {
			if (text_equal(command->name, name))
				return command;
		}
	}
	return NULL;
}

int main(int argc, char *argv[])
{
	const struct guest_command *command = find_command(argc > 1 ? argv[1] : NULL);
	int status;

	if (!command) {
		fputs("usage: probe COMMAND, such as leakage or surface\n", stderr);
		return 2;
	}
	REPORT("begin", command->name);
	status = command->run();
	if (status == 0)
		REPORT("end", command->name);
	return status;
}
