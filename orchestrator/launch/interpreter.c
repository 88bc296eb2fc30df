#include "orchestrator/launch/interpreter.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/elf.h"
#include "base/file.h"

int interpreter_of(struct arena *arena, const char *program, struct interpreter *out,
		   struct err *err)
{
	AUTO(close_fd) int fd = file_open(program, O_RDONLY, err);
	char start[256] = "";

	*out = (struct interpreter){ 0 };
	if (fd < 0)
		return -1;
	if (read(fd, start, sizeof start - 1) < 0)
		return err_sys(err, "cannot read %s", program);
	if (text_after(start, "#!")) {
		const char *path = start + 2 + strspn(start + 2, " \t");

		*out = (struct interpreter){ arena_copy(arena, path, strcspn(path, " \t\n")),
					     true };
		return 0;
	}
	if (elf_file_bits(fd) != 64)
		return err_set(err, ERR_HOST, "%s is neither a 64-bit program nor a script",
			       path_base(program));
	return elf_file_loader(arena, fd, &out->path, err) < 0
		       ? err_wrap(err, "%s", path_base(program))
		       : 0;
}
