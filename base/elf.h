/* ELF files, read by libelf. */
#pragma once

#include "base/err.h"
#include "base/mem.h"

/* 32 or 64; 0 if the file is not ELF. */
int elf_file_bits(int fd);
/* The loader that a program names, or NULL if it is static. */
int elf_file_loader(struct arena *arena, int fd, const char **loader, struct err *err);
