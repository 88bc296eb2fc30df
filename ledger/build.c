#include "ledger/build.h"

#include "base/interrupt.h"
#include "ledger/entry.h"

static struct digest key_of(const struct build *build)
{
	AUTO(hasher_free) struct hasher hasher = hasher_new();

	hasher_add_text(&hasher, build->method);
	VEC_EACH(input, build->inputs)
		hasher_add_text(&hasher, input->digest.hex);
	return hasher_finish(&hasher);
}

int build_recall(struct build *build, const struct lab *lab, bool *found, struct err *err)
{
	struct digest key = key_of(build);

	if (ledger_recall(lab, "build.of_key", PARAMS(value_text(key.hex)), &build->result, found,
			  err) < 0)
		return -1;
	*found = *found && !lab->settings->rebuilds &&
		 store_verify(lab, &build->result.digest, err) == 0;
	if (!*found)
		build->result.digest = (struct digest){ 0 };
	return interrupt_check(err);
}

int build_record(const struct build *build, const struct lab *lab, struct err *err)
{
	AUTO(entry_abandon) struct entry entry = { 0 };
	struct digest key = key_of(build);
	struct artifact earlier;
	bool found;

	if (entry_begin(&entry, lab, "build", err) < 0 ||
	    ledger_recall(lab, "build.of_key", PARAMS(value_text(key.hex)), &earlier, &found, err) <
		    0)
		return -1;
	if (found && digest_equal(&earlier.digest, &build->result.digest))
		return 0;
	if (entry_add_artifact(&entry, &build->result, err) < 0 ||
	    entry_add(&entry, err, "build.add", value_text(build->result.digest.hex),
		      value_text(key.hex)) < 0)
		return -1;
	VEC_EACH(input, build->inputs) {
		if (entry_add_artifact(&entry, input, err) < 0 ||
		    entry_add(&entry, err, "build.add_input", value_text(key.hex),
			      value_integer(input - build->inputs->at + 1),
			      value_text(input->digest.hex)) < 0)
			return -1;
	}
	return entry_seal(&entry, err);
}

int build_obtain(struct build *build, const struct lab *lab, build_step *make, struct err *err)
{
	bool found;

	if (build_recall(build, lab, &found, err) < 0)
		return -1;
	if (found)
		return 0;
	return make(lab, build, err) < 0 ? -1 : build_record(build, lab, err);
}
