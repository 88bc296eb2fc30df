/* The figure by which each axis ranks its targets, for the view "orderings". */
#pragma once

#include "ledger/entry.h"
#include "ledger/tables.h"

int figures_write(const struct tables *run, struct entry *entry, struct err *err);
