/* Text, dates, maps, limits and child processes. */
#include "tests/unit/unit.h"

#include <signal.h>

#include "base/date.h"
#include "base/digest.h"
#include "base/map.h"
#include "base/proc.h"

TEST(printable_text_cannot_steer_a_terminal)
{
	assert_string_equal(text_printable(&f->arena, "a\033[2Jb\n"), "a\\x1b[2Jb\\n");
	assert_string_equal(text_printable(&f->arena, "caf\xc3\xa9 \xe9"), "caf\xc3\xa9 \\xe9");
	assert_string_equal(text_printable(&f->arena, "\xc2\x9b"), "\\xc2\\x9b");
}

TEST(only_well_formed_utf8_is_text)
{
	const char *const bad[] = { "\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe6\x97" };

	ARRAY_EACH(bytes, bad) {
		assert_false(text_is_utf8(*bytes, strlen(*bytes)));
		assert_int_equal(strlen(text_printable(&f->arena, *bytes)), 4 * strlen(*bytes));
	}
	assert_true(text_is_utf8("\xe6\x97\xa5", 3));
	assert_int_equal(text_bom_length("\xef\xbb\xbf{", 4), 3);
	assert_int_equal(text_bom_length("\xef\xbb\xbf", 2), 0);
}

TEST(width_counts_columns)
{
	assert_int_equal(text_width("a\u65e5\u672c"), 5);
	assert_int_equal(text_width("e\u0301\u00e9"), 2);
}

TEST(a_field_is_read_from_any_kind_of_file)
{
	struct arena *arena = &f->arena;
	struct strs records = text_paragraphs(arena, "\nA: 1\n B: 2\nBB: 3\n\n\nb:\t\"4\"\n");

	assert_int_equal(records.len, 2);
	assert_string_equal(records.at[1], "b:\t\"4\"");
	assert_null(text_field(arena, records.at[0], "B"));
	assert_string_equal(text_field(arena, records.at[1], "B"), "\"4\"");
	assert_string_equal(text_field(arena, "ID_LIKE=x\nID=\"debian\"\n", "ID"), "debian");
	assert_string_equal(text_field(arena, "model name\t: x\nmodel\t\t: 85", "model"), "85");
}

TEST(the_nearest_spelling_is_suggested)
{
	const char *const *keys = WORDS("driver", "image", "kernel");

	assert_string_equal(text_suggest(&f->arena, "drievr", keys), "did you mean 'driver'?");
	assert_string_equal(text_suggest(&f->arena, "zzz", keys),
			    "choose from: driver, image, kernel");
}

TEST(days_are_real_and_zones_count)
{
	const char *const malformed[] = { "",
					  "2024-2-9",
					  " 2024-02-09",
					  "24-02-09",
					  "2024-02-091",
					  "2024-02-09T1:02:03",
					  "2024-02-09T25:00:00",
					  "2024-02-09T01:02:03+1",
					  "2024-02-09T01:02:03Zx" };
	int64_t moment;

	assert_false(date_parse_day("2026-02-29", &moment));
	assert_true(date_parse_day("2024-02-29", &moment));
	assert_int_equal(moment, 1709164800);
	assert_true(date_parse_stamp("2024-02-29T23:30:00.5-01:00", &moment));
	assert_string_equal(date_stamp(&f->arena, moment), "2024-03-01T00:30:00Z");
	assert_true(date_parse_stamp("0001-01-01 02:00:00+0130", &moment));
	assert_string_equal(date_stamp(&f->arena, moment), "0001-01-01T00:30:00Z");
	assert_true(date_parse_stamp("2016-12-31t23:59:60z", &moment));
	ARRAY_EACH(text, malformed)
		assert_false(date_parse_stamp(*text, &moment));
}

TEST(sha256_matches_the_published_vector)
{
	struct digest digest = digest_bytes("abc", 3);

	assert_string_equal(digest.hex,
			    "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(a_map_grows_replaces_and_removes)
{
	struct map map = { 0 };

	for (int i = 0; i < 1000; i++) {
		char *key = arena_printf(&f->arena, "%03d", i);

		map_put(&f->arena, &map, key, key);
	}
	map_put(&f->arena, &map, "000", NULL);
	map_put(&f->arena, &map, "007", f);
	assert_null(map_get(&map, "000"));
	assert_ptr_equal(map_get(&map, "007"), f);
	assert_string_equal(map_get(&map, "999"), "999");
	assert_int_equal(map_keys(&f->arena, &map).len, 999);
	assert_string_equal(map_keys(&f->arena, &map).at[0], "001");
}

TEST(a_limit_names_the_way_to_raise_it)
{
	struct limit *limits = f->settings.limits;

	assert_ok(limits_assign(limits, "file-size=2K", &f->err));
	assert_ok(limit_check(&limits[LIMIT_FILE_SIZE], 2048, &f->err));
	assert_fails(limit_check(&limits[LIMIT_FILE_SIZE], 2049, &f->err), "--limit file-size=");
	assert_fails(limits_assign(limits, "file-sise=1", &f->err), "did you mean 'file-size'");
}

static int shell(struct fixture *f, const char *script, struct output *output)
{
	struct proc proc = { .argv = WORDS("/bin/sh", "-c", script),
			     .env = WORDS("PATH=/usr/bin:/bin"),
			     .input = "given",
			     .time = &(struct limit){ "time", UNIT_SECONDS, 2 },
			     .output = &(struct limit){ "output", UNIT_BYTES, 1000 } };

	return proc_run(&proc, output, &f->err);
}

TEST(a_child_gets_only_what_it_is_given)
{
	AUTO(output_free) struct output output = { 0 };

	setenv("SECRET", "kept", 1);
	assert_ok(shell(f, "cat; echo \" ${SECRET:-only}\"", &output));
	assert_string_equal(buf_text(&output.out), "given only\n");
}

TEST(a_child_that_fails_hangs_or_floods_is_explained)
{
	AUTO(output_free) struct output output = { 0 };

	assert_fails(shell(f, "echo why >&2; exit 7", &output), "status 7: why");
	assert_fails(shell(f, "kill -KILL $$", &output), "signal 9");
	assert_fails(shell(f, "sleep 60", &output), "time limit");
	assert_fails(shell(f, "yes", &output), "output limit");
}

TEST(a_daemon_does_not_outlive_its_parent)
{
	AUTO(output_free) struct output output = { 0 };

	assert_ok(shell(f, "setsid sleep 60 & echo $!", &output));
	assert_int_equal(kill((pid_t)strtol(buf_text(&output.out), NULL, 10), 0), -1);
}

int main(void)
{
	return RUN(
		CASE(printable_text_cannot_steer_a_terminal), CASE(only_well_formed_utf8_is_text),
		CASE(width_counts_columns), CASE(a_field_is_read_from_any_kind_of_file),
		CASE(the_nearest_spelling_is_suggested), CASE(days_are_real_and_zones_count),
		CASE(sha256_matches_the_published_vector), CASE(a_map_grows_replaces_and_removes),
		CASE(a_limit_names_the_way_to_raise_it), CASE(a_child_gets_only_what_it_is_given),
		CASE(a_child_that_fails_hangs_or_floods_is_explained),
		CASE(a_daemon_does_not_outlive_its_parent));
}
