/* A run's report: one self-contained file, made from the ledger alone, so always the same bytes. */
#pragma once

#include "base/buf.h"
#include "ledger/lab.h"

int report_write(const struct lab *lab, int64_t run, bool as_markdown, struct buf *out,
		 struct err *err);
