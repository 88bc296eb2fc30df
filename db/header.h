/* Telling a ledger from other files, without opening it as a database. */
#pragma once

#include <stdbool.h>

/* Call it outside any transaction: closing a file drops this process's locks on it. */
bool db_is_ledger(const char *path);
