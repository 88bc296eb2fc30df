/*
 * The report on some runs: one self-contained file. It is made from the ledger and the list of
 * trusted keys alone, so the same runs give the same bytes.
 */
#pragma once

#include "base/buf.h"
#include "ledger/lab.h"

/* There must be at least one run, and none twice. */
int report_write(const struct lab *lab, const int64_t runs[], size_t count, bool as_markdown,
		 struct buf *out, struct err *err);
