/* The ordering `dpkg`, with dpkg itself as the judge. */
#include "tests/unit/unit.h"

#include <sys/wait.h>
#include <unistd.h>

#include "pins/versions/ordering.h"

static bool dpkg_says(const char *a, const char *relation, const char *b)
{
	pid_t child = fork();
	int status = 0;

	if (child == 0) {
		execlp("dpkg", "dpkg", "--compare-versions", a, relation, b, (char *)NULL);
		_exit(127);
	}
	assert_holds(waitpid(child, &status, 0) == child && WIFEXITED(status));
	assert_in_range(WEXITSTATUS(status), 0, 1);
	return WEXITSTATUS(status) == 0;
}

static int compare(const void *a, const void *b)
{
	return ordering_dpkg.compare(*(const char *const *)a, *(const char *const *)b);
}

TEST(versions_are_ordered_as_dpkg_orders_them)
{
	static const char *const epochs[] = { "", "0:", "2:", "10:" };
	static const char *const upstreams[] = { "1",
						 "1.0",
						 "1.00",
						 "1.0.0",
						 "1.0~",
						 "1.0~~",
						 "1.0~rc1",
						 "1.0~rc10",
						 "1.0a",
						 "1.0A",
						 "1.0+",
						 "1.0.",
						 "1.0+ds1",
						 "1.9",
						 "1.10",
						 "1.0-2-3",
						 "99999999999999999999999" };
	static const char *const revisions[] = { "",	       "-0",   "-1",	    "-1~deb12u1",
						 "-1+deb12u1", "-1.1", "-1ubuntu1", "-10" };
	struct strs all = { 0 };

	ARRAY_EACH(epoch, epochs) {
		ARRAY_EACH(upstream, upstreams) {
			ARRAY_EACH(revision, revisions)
				strs_add(&f->arena, &all,
					 arena_printf(&f->arena, "%s%s%s", *epoch, *upstream,
						      *revision));
		}
	}
	VEC_SORT(&all, compare);
	for (size_t i = 1; i < all.len; i++) {
		const char *low = all.at[i - 1], *high = all.at[i];

		assert_ptr_equal(ordering_dpkg.find(high), high);
		if (!dpkg_says(low, ordering_dpkg.compare(low, high) == 0 ? "eq" : "lt", high))
			give_up(low, high);
	}
}

TEST(only_what_dpkg_allows_is_a_version)
{
	assert_string_equal(ordering_dpkg.find("v1:2.0~rc1-3"), "1:2.0~rc1-3");
	assert_string_equal(ordering_dpkg.find_in_tag(&f->arena, "debian/1%2.0_rc1-3"),
			    "1:2.0~rc1-3");
	for (const char *const *text = WORDS("main", "abc123", "1:", "1.0-", "1.0:2", "1_0", "1 2");
	     *text; text++)
		assert_null(ordering_dpkg.find(*text));
}

int main(void)
{
	return RUN(CASE(versions_are_ordered_as_dpkg_orders_them),
		   CASE(only_what_dpkg_allows_is_a_version));
}
