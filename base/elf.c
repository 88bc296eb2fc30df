#include "base/elf.h"

#include <gelf.h>
#include <string.h>

static Elf *begin(int fd)
{
	elf_version(EV_CURRENT);
	return elf_begin(fd, ELF_C_READ, NULL);
}

static void end(Elf **elf)
{
	elf_end(*elf);
}

int elf_file_bits(int fd)
{
	AUTO(end) Elf *elf = begin(fd);

	if (elf_kind(elf) != ELF_K_ELF)
		return 0;
	return gelf_getclass(elf) == ELFCLASS64 ? 64 : 32;
}

static int damaged(struct err *err)
{
	return err_set(err, ERR_HOST,
		       "its ELF headers are damaged or cut short; get the file again");
}

int elf_file_loader(struct arena *arena, int fd, const char **loader, struct err *err)
{
	AUTO(end) Elf *elf = begin(fd);
	size_t count;

	*loader = NULL;
	if (elf_getphdrnum(elf, &count) < 0 || count == 0)
		return damaged(err);
	for (size_t i = 0; i < count && !*loader; i++) {
		GElf_Phdr segment;
		const Elf_Data *path;

		if (!gelf_getphdr(elf, (int)i, &segment))
			return damaged(err);
		if (segment.p_type != PT_INTERP)
			continue;
		path = elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz,
					    ELF_T_BYTE);
		if (!path || path->d_size == 0)
			return damaged(err);
		*loader = arena_copy(arena, path->d_buf, strnlen(path->d_buf, path->d_size));
	}
	return 0;
}
