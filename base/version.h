/* The version of pinlab, which every ledger entry records. */
#pragma once

#define PINLAB_VERSION "0.2.0"
