#include "provision/apply.h"

#include "base/log.h"
#include "base/privilege.h"
#include "ledger/entry.h"
#include "provision/journal.h"

static int apply_undoably(const struct root *root, const struct step *step, struct err *err)
{
	if (journal_record(root, step, err) < 0 || step->kind->apply(root, step, err) < 0)
		return -1;
	return journal_prune(root, step, err);
}

/* An earlier step may have done this one's work, as a package does for its dependencies. */
static int carry_out(const struct root *root, const struct steps *steps, bool is_undo,
		     struct err *err)
{
	AUTO(privilege_lower) bool raised = privilege_raise();

	VEC_EACH(planned, steps) {
		struct step step = *planned;

		if (step.kind->inspect(root, &step, err) < 0)
			return -1;
		if (!step_differs(&step))
			continue;
		step.mode = is_undo ? planned->mode : step.mode;
		log_step(root->settings, is_undo ? "undo" : "apply", "%s %s", step.kind->name,
			 step.name);
		if ((is_undo || !step.kind->can_undo ? step.kind->apply(root, &step, err)
						     : apply_undoably(root, &step, err)) < 0) {
			err_prepend(err, "%s %s", step.kind->name, step.name);
			return err_hint(err, "the same command carries on from here");
		}
	}
	return is_undo ? root_write(root, JOURNAL_PATH, NULL, 0, err) : 0;
}

static struct steps inspect_again(const struct root *root, const struct steps *steps)
{
	AUTO(privilege_lower) bool raised = privilege_raise();
	struct steps now = { 0 };
	struct err ignored;

	VEC_EACH(step, steps) {
		struct step *again = VEC_PUSH(root->arena, &now);

		*again = *step;
		again->kind->inspect(root, again, &ignored);
	}
	return now;
}

static int record(const struct root *root, const struct lab *lab, const char *profile,
		  const struct steps *steps, struct err *err)
{
	AUTO(entry_abandon) struct entry entry = { 0 };
	struct steps now = inspect_again(root, steps);

	if (entry_begin(&entry, lab, "provision", err) < 0)
		return -1;
	VEC_EACH(after, &now) {
		const struct step *step = &steps->at[after - now.at];

		if (entry_add(&entry, err, "provision.add", value_integer(after - now.at + 1),
			      value_text(profile), value_integer(root_is_host(root)),
			      value_text(step->kind->name), value_text(step->name),
			      value_text(step_describe(root->arena, step, step->wanted)),
			      value_text(step_describe(root->arena, step, step->found)),
			      value_text(step_describe(root->arena, step, after->found))) < 0)
			return -1;
	}
	return entry_seal(&entry, err);
}

/* `profile` is NULL for an undo. */
int steps_apply(const struct root *root, const struct lab *lab, const char *profile,
		const struct steps *steps, struct err *err)
{
	struct err unrecorded;
	int result = carry_out(root, steps, profile == NULL, err);

	if (record(root, lab, profile, steps, result < 0 ? &unrecorded : err) < 0)
		return -1;
	return result;
}

int steps_to_undo(const struct root *root, struct steps *steps, struct err *err)
{
	AUTO(json_release) json_t *journal = journal_read(root, err);

	if (!journal)
		return -1;
	for (size_t i = json_array_size(journal); i-- > 0;) {
		const json_t *note = json_array_get(journal, i);
		struct step step = { step_kind_named(json_get_text(note, "kind")),
				     json_copy_text(root->arena, note, "name"),
				     json_copy_text(root->arena, note, "was") };

		if (!step.kind || !step.name)
			return err_set(err, ERR_INPUT,
				       "%s in %s is damaged; restore the files in it by hand",
				       JOURNAL_PATH, root->dir);
		if (step.kind->inspect(root, &step, err) < 0)
			return -1;
		step.mode = (mode_t)json_integer_value(json_object_get(note, "mode"));
		*VEC_PUSH(root->arena, steps) = step;
	}
	return 0;
}

int steps_undo(const struct root *root, const struct lab *lab, const struct steps *steps,
	       struct err *err)
{
	return steps_apply(root, lab, NULL, steps, err);
}
