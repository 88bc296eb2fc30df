/* A run as one JSON document. */
#pragma once

#include "base/buf.h"
#include "ledger/lab.h"

/* Appends its row of the view `runs`, with an array for each other view that has rows of it. */
int run_json(const struct lab *lab, int64_t run, struct buf *out, struct err *err);
