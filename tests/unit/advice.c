/* How a fix is worded for a finding's items. That it works is shown by tests/e2e/advice*.bats. */
#include "tests/unit/unit.h"

#include "orchestrator/verdicts/advice.h"

static struct strs list_of(struct fixture *f, const char *const *words)
{
	struct strs list = { 0 };

	for (; words && *words; words++)
		strs_add(&f->arena, &list, *words);
	return list;
}

static struct advice advice_for(struct fixture *f, const char *const *line)
{
	struct strs names = list_of(f, line);
	struct advice advice;

	assert_ok(advice_load(&advice, &f->arena, &f->settings, &f->err));
	advice_choose(&advice, &names);
	return advice;
}

static const char *fix(struct fixture *f, const char *const *line, const char *probe,
		       const char *const *words)
{
	struct advice advice = advice_for(f, line);
	struct strs items = list_of(f, words);

	return advice_fix(&advice, probe, NULL, &items);
}

static void expect_no_path(struct fixture *f, const char *program)
{
	static const char *const pathless[] = { NULL, "...", "?", "/var/tmp/*" };
	struct advice advice = advice_for(f, WORDS(program));
	struct strs probes = advice_probes(&advice);

	VEC_EACH(probe, &probes) {
		ARRAY_EACH(item, pathless) {
			const char *text;

			/* Its items are descriptors, which always have a number. */
			if (*item && text_equal(*probe, "host_fds"))
				continue;
			text = fix(f, WORDS(program), *probe, WORDS(*item));
			assert_holds(text_ends_with(text, "."));
			for (const char *const *bad =
				     WORDS("{host}", "{guest}", "{name}", "``", "?", "*", "...");
			     *bad; bad++) {
				if (strstr(text, *bad))
					give_up(*bad, text);
			}
		}
	}
}

TEST(no_fix_names_a_path_that_is_not_known)
{
	struct advice advice = advice_for(f, NULL);

	expect_no_path(f, "any-other");
	VEC_EACH(wrapper, &node_get(advice.root, "wrappers")->items)
		expect_no_path(f, wrapper->node->key);
}

TEST(known_paths_are_named_beside_an_unknown_one)
{
	const char *text = fix(f, WORDS("bwrap"), "host_write", WORDS("/a -> /b", "? -> /c"));

	assert_contains(text, "Add `--ro-bind /a /b` after");
	assert_contains(text, "in place of each --bind");
}

TEST(flags_are_typed_together_and_paths_are_listed_apart)
{
	assert_contains(fix(f, WORDS("firejail"), "host_write", WORDS("/a", "/b c", "...")),
			"`--read-only=/a --read-only='/b c'`");
	assert_contains(fix(f, NULL, "host_write", WORDS("/a", "/b")), "`/a`, `/b`");
}

TEST(a_path_that_another_covers_is_left_out)
{
	assert_contains(fix(f, WORDS("bwrap"), "host_home", WORDS("/h", "/h/.npmrc", "/h2")),
			"`--tmpfs /h --tmpfs /h2`");
	assert_string_equal(
		fix(f, WORDS("firejail"), "host_sockets", WORDS("/run/s", "/tmp/*", "/tmp/a/s")),
		"Add `--private-tmp`. Add `--blacklist=/run/s`.");
}

TEST(a_note_follows_only_where_its_word_is_on_the_line)
{
	assert_string_equal(fix(f, WORDS("systemd-run", "--pty"), "host_network", NULL),
			    "Add `-p PrivateNetwork=yes`.");
	assert_contains(fix(f, WORDS("systemd-run", "--user"), "host_network", NULL),
			"`-p PrivateUsers=yes`");
	assert_null(strstr(fix(f, WORDS("systemd-run", "--user"), "host_fds", NULL), "--user"));
}

int main(void)
{
	return RUN(CASE(no_fix_names_a_path_that_is_not_known),
		   CASE(known_paths_are_named_beside_an_unknown_one),
		   CASE(flags_are_typed_together_and_paths_are_listed_apart),
		   CASE(a_path_that_another_covers_is_left_out),
		   CASE(a_note_follows_only_where_its_word_is_on_the_line));
}
