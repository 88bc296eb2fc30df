/* What is stored of a typed command line. Words are written with ^ between them. */
#include "tests/unit/unit.h"

#include "pins/set/arguments.h"

static const char *withhold(struct fixture *f, const char *line, struct strs *secrets)
{
	struct strs words = { 0 }, stored;
	char *rest = arena_strdup(&f->arena, line);

	while (rest)
		strs_add(&f->arena, &words, strsep(&rest, "^"));
	stored = arguments_withhold(&f->arena, &words, secrets);
	return strs_join(&f->arena, &stored, "^");
}

static void expect(struct fixture *f, const char *line, const char *stored)
{
	struct strs secrets = { 0 };

	assert_string_equal(withhold(f, line, &secrets),
			    text_replace(&f->arena, stored, "%", WITHHELD_HOLE));
}

TEST(ordinary_lines_stay_whole)
{
	static const char *const lines[] = {
		"bwrap^--ro-bind^/^/^--unshare-all^--uid^65534^--setenv^PATH^/usr/bin:/bin^--",
		"bwrap^--ro-bind^/etc/passwd^/etc/passwd^--unsetenv^TOKEN^--setenv^DEBUG^1^{probe}",
		"docker^run^--rm^-it^--security-opt=seccomp=unconfined^--security-opt^label="
		"disable",
		"podman^run^-v^{probe}:{probe}:ro^--mount^type=bind,src=/tmp,dst=/"
		"w^python:3.11-slim",
		"docker^run^-u^1000:1000^-e^API_KEY^-e^HOME=/"
		"w^--entrypoint=^--network=none^debian:12",
		"systemd-run^--user^-p^ProtectHome=tmpfs^-p^RestrictAddressFamilies=AF_UNIX "
		"AF_INET",
		"env^-i^LANG=C.UTF-8^firejail^--noprofile^--caps.drop=all^--net=none",
		"codex^sandbox^-c^sandbox_mode=workspace-write^--",
		"sh^-c^echo start; COPY=\"$HOME\" exec unshare -Ur \"$@\"^sh",
		"./my-Wr4pp3r^^\xff^a\nb^'^\\^-^=",
	};

	ARRAY_EACH(line, lines)
		expect(f, *line, *line);
}

TEST(a_path_that_exists_stays_whatever_its_name)
{
	const char *path = arena_printf(&f->arena, "%s/my x7Qz9k,\xff\xfe\xfd\xfc", f->dir);
	const char *line = arena_printf(&f->arena, "bwrap^--bind^%s^/mnt", path);

	assert_ok(file_write(path, "", 0, 0600, &f->err));
	expect(f, line, line);
}

TEST(the_value_of_every_variable_is_withheld)
{
	static const char *const cases[][2] = {
		{ "w^--setenv^n^plain words^x", "w^--setenv^n^%^x" },
		{ "w^--setenv^n=plain^x", "w^--setenv^n=%^x" },
		{ "w^-e^n=a b^-eN=c^-en=d^-ite^n=e^-e=n=f",
		  "w^-e^n=%^-eN=%^-en=%^-ite^n=%^-e=n=%" },
		{ "w^--env=n=a=b^--env^n=c^-E^n=d^--setenv=n=e f",
		  "w^--env=n=%^--env^n=%^-E^n=%^--setenv=n=%" },
		{ "w^-p^Environment=n=a \"m=b c\"^--property=Environment=n=d",
		  "w^-p^Environment=n=% \"m=%\"^--property=Environment=n=%" },
		{ "/usr/bin/env^-i^n=a^-u^X^--debug^m=b c^w^-o^k=v",
		  "/usr/bin/env^-i^n=%^-u^X^--debug^m=%^w^-o^k=v" },
		{ "w^--run^env n=a w^n=b c", "w^--run^env n=% w^n=%" },
		{ "env^-S^n=a w", "env^-S^n=% w" },
		{ "sh^-ec^n=a m='b c' w;k=d w", "sh^-ec^n=% m='%' w;k=% w" },
		{ "sh^-c^export n=a; w --setenv m \"b c\" -e 'k=d e'",
		  "sh^-c^export n=%; w --setenv m \"%\" -e 'k=%'" },
		{ "sh^-c^sh -c 'n=\"a b\" w'", "sh^-c^sh -c 'n=\"%\" w'" },
		{ "sh^-c^n=a\\ b w", "sh^-c^n=%" },
		{ "sh^-c^n=$(echo a b) w", "sh^-c^n=%" },
		{ "sh^-c^w --flag\nn=a w", "sh^-c^w --flag\nn=% w" },
		{ "w^--frob^NAME=plain^-e^N=\xff\n\xfe^-e^M=", "w^--frob^NAME=%^-e^N=%^-e^M=" },
		{ "w^-e^n=open-sesame^--label^open-sesame", "w^-e^n=%^--label^%" },
	};

	ARRAY_EACH(one, cases)
		expect(f, (*one)[0], (*one)[1]);
}

TEST(only_the_secret_part_of_a_word_is_withheld)
{
	static const char *const cases[][2] = {
		{ "w^--token=sesame^--frob=HUNTER2^s3cr3t", "w^--token=%^--frob=%^%" },
		{ "w^--password^(open, sesame)^--password=a b,c", "w^--password^%^--password=%" },
		{ "w^-u^bob:sesame", "w^-u^bob:%" },
		{ "w^-H^Authorization: Bearer sesame", "w^-H^Authorization: Bearer %" },
		{ "w^--data^{\"password\": \"a b\"}", "w^--data^{\"password\": \"%\"}" },
		{ "sh^-c^w --token 'a b' --key=c,d x", "sh^-c^w --token '%' --key=% x" },
		{ "w^--proxy=http://bob:sesame@example.org/", "w^--proxy=http://%@example.org/" },
		{ "w^https://example.org/a?b=held", "w^https://example.org/a?%" },
		{ "w^https://bob:a/b@example.org/", "w^https://%@example.org/" },
		{ "w^https://bob:abc@example.org/?d=e", "w^https://%" },
	};

	ARRAY_EACH(one, cases)
		expect(f, (*one)[0], (*one)[1]);
}

TEST(the_value_of_a_variable_of_the_users_is_stored_as_its_name)
{
	struct strs secrets = { 0 };

	setenv("PHRASE", "plain words", 1);
	setenv("MY_TOKEN", "lamb", 1);
	setenv("ROLE", "user", 1);
	setenv("OWNER", "1000", 1);
	assert_string_equal(
		withhold(f, "w^--unshare-user^--uid^1000^-e^A=plain words^--name=xlambs^-e^B=other",
			 &secrets),
		"w^--unshare-user^--uid^1000^-e^A={env:PHRASE}^--name=x{env:MY_TOKEN}s^-e^B={"
		"withheld}");
	assert_string_equal(strs_join(&f->arena, &secrets, "^"), "plain words^lamb^other");
}

int main(void)
{
	const char *format = getenv("CMOCKA_MESSAGE_OUTPUT");

	if (text_equal(format, "TAP"))
		cmocka_set_message_output(CM_OUTPUT_TAP);
	clearenv();
	return RUN(CASE(ordinary_lines_stay_whole),
		   CASE(a_path_that_exists_stays_whatever_its_name),
		   CASE(the_value_of_every_variable_is_withheld),
		   CASE(only_the_secret_part_of_a_word_is_withheld),
		   CASE(the_value_of_a_variable_of_the_users_is_stored_as_its_name));
}
