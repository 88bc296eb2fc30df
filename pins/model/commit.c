#include "pins/model/commit.h"

#include <string.h>

#include "base/text.h"

bool commit_id_parse(const char *text, struct commit_id *out)
{
	if (!text || !text_is_hex(text, sizeof out->hex - 1, sizeof out->hex - 1))
		return false;
	memcpy(out->hex, text, sizeof out->hex);
	return true;
}
