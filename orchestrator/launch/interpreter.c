#include "orchestrator/launch/interpreter.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

static const char *elf_interpreter(struct arena *arena, int fd, const Elf64_Ehdr *header)
{
	for (uint64_t i = 0; i < header->e_phnum; i++) {
		char path[256] = "";
		Elf64_Phdr segment;

		if (pread(fd, &segment, sizeof segment,
			  (off_t)(header->e_phoff + i * header->e_phentsize)) == sizeof segment &&
		    segment.p_type == PT_INTERP &&
		    pread(fd, path, sizeof path - 1, (off_t)segment.p_offset) > 0)
			return arena_strdup(arena, path);
	}
	return NULL;
}

int interpreter_of(struct arena *arena, const char *program, struct interpreter *out,
		   struct err *err)
{
	AUTO(close_fd) int fd = file_open(program, O_RDONLY, err);
	union {
		char text[256];
		Elf64_Ehdr elf;
	} start = { "" };

	*out = (struct interpreter){ 0 };
	if (fd < 0)
		return -1;
	if (read(fd, start.text, sizeof start.text - 1) < 0)
		return err_sys(err, "cannot read %s", program);
	if (text_after(start.text, "#!")) {
		const char *path = start.text + 2 + strspn(start.text + 2, " \t");

		*out = (struct interpreter){ arena_copy(arena, path, strcspn(path, " \t\n")),
					     true };
	} else if (text_after(start.text, ELFMAG) && start.elf.e_ident[EI_CLASS] == ELFCLASS64) {
		out->path = elf_interpreter(arena, fd, &start.elf);
	} else {
		return err_set(err, ERR_HOST, "%s is neither a 64-bit program nor a script",
			       path_base(program));
	}
	return 0;
}
