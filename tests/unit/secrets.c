/* Which words of a set may be stored, and what is kept of a program's own. */
#include "tests/unit/unit.h"

#include "orchestrator/launch/secrets.h"
#include "pins/set/arguments.h"

#define SOME_DIGEST "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

static int check(struct fixture *f, const char *member)
{
	const char *text = arena_printf(&f->arena, "{%s}", member);
	struct target target = { 0 };
	struct set set = { .targets = { &target, 1 } };

	assert_ok(doc_parse(&f->arena, "set", text, strlen(text), &f->settings, &target.node,
			    &f->err));
	return arguments_check(&set, &f->err);
}

TEST(ordinary_words_are_stored)
{
	static const char *const members[] = {
		"flags: [--platform=systrap, --file-access=exclusive, --overlay2=root:memory]",
		"flags: [--debug-log=/tmp/Run-x7Qz9/log, --ip6tables=false, --host-uds=all]",
		"flags: [-cpu, 'Skylake-Server-v4,+avx2,-sse4.2', -M, 'q35,accel=tcg', -m, 512M]",
		"flags: [-append, 'console=ttyS0,115200n8 tsc_early_khz=2500000 rootfstype=ext4']",
		"flags: [-device, 'virtio-net-pci,mac=52:54:00:3f:ab:56,addr=0x1f', -d, "
		"guest_errors]",
		"flags: [-sandbox, 'on,elevateprivileges=deny,resourcecontrol=deny']",
		"flags: [--cap-add=SYS_ADMIN, --security-opt=no-new-privileges, "
		"--memory=17179869184]",
		"flags: [--security-opt, seccomp=unconfined, --user, '1000:1000', -e, E2B_API_KEY]",
		"flags: [--ro-bind, /usr/lib/x86_64-linux-gnu, /lib64, --setenv, LANG, C.UTF-8]",
		"flags: ['--token={env:MY_T0KEN99}', --password, '{env:PW}', --key, "
		"/etc/my/key.pem]",
		"flags: [--no-auth, debian, --password-stdin, --auth=none]",
		"exec: [my-Cl1ent9, run, --rm, -v, '{probe}:/probe:ro', 'python:3.11-slim', "
		"python3]",
		"exec: [sh, -c, 'curl -H \"Authorization: Bearer $T\" "
		"http://127.0.0.1:7000/v1/vms'], env: [T]",
		"exec: [ssh, -i, '~/.ssh/id_ed25519', -o, StrictHostKeyChecking=accept-new, "
		"worker1]",
		"flags: [-o, PasswordAuthentication=no, -o, PreferredAuthentications=publickey]",
		"flags: [--user, 'root:root', -u, 'nobody:nogroup', '--user=app:app', -p, "
		"CPUQuota=5%]",
		"flags: [--snapshotter=overlayfs, --image-pull-policy=IfNotPresent, "
		"--zone=us-central1-a]",
		"flags: [-e, DEBIAN_FRONTEND=noninteractive, aarch64, arm64v8/alpine, sha256sum]",
		"flags: [-v, '/etc/passwd:/etc/passwd:ro', --token-file, /run/t, -e, TOKEN, "
		"debian]",
		"flags: [--data, '{\"password\": \"{env:PW}\"}', '--token={created}']",
		"exec: [run, 'debian:12@sha256:" SOME_DIGEST "']",
		"create: [sh, -c, 'dockerd -H $DOCKER_HOST --data-root {work}/data -s vfs 2>log "
		"&']",
		"env: [https_proxy]",
		"env: [E2B_API_KEY, 'HOME={work}', RUST_LOG=debug, 'PATH=/usr/bin:/bin', "
		"MODE=permissive]",
		"env: ['DOCKER_HOST=unix://{work}/socket', LC_ALL=en_US.UTF-8, "
		"TZ=Europe/Amsterdam]",
	};

	ARRAY_EACH(member, members) {
		if (check(f, *member) < 0)
			give_up(*member, f->err.text);
	}
}

TEST(a_word_that_is_not_known_to_be_safe_is_refused_whatever_it_is_called)
{
	static const char *const members[] = {
		"flags: --frob=HUNTER2",
		"flags: [--frob, s3cr3t]",
		"flags: [-pHUNTER2]",
		"flags: ['--password=$ecret']",
		"flags: ['--password={sesame}']",
		"flags: ['--token={env:A}sesame']",
		"flags: [--password, -sesame]",
		"flags: [--password, /etc/sesame]",
		"flags: [--accessToken, correct-horse]",
		"flags: [-e, PGPASSWORD=sesame]",
		"flags: [--data, '{\"password\": \"sesame\"}']",
		"flags: ['--user=bob:sesame']",
		"flags: ['-ubob:sesame']",
		"flags: [--creds, 'bob:sesame']",
		"flags: ['/run/api.sock?x=Zx9Kq2Lm8']",
		"flags: ['unix:/run/api.sock:token=sesame']",
		"flags: [48213907-5521-9034-7712]",
		"exec: [sshpass, -p, sesame]",
		"flags: [--token=sesame]",
		"flags: [--api-key, sesame]",
		"flags: [--setenv, DBPASS, open-up-sesame]",
		"flags: [--env=DBPASS=open-up-sesame]",
		"flags: [-object, 'secret,id=a,data=bGV0bWVpbg==']",
		"exec: [client, login, 0f8fad5b-d9cb-469f-a165-70867728950e]",
		"exec: [client, /wJalrXUtnFEMI/K7MDENG]",
		"exec: [curl, -u, 'bob:sesame']",
		"exec: [curl, -H, 'X-Api-Key: sesame']",
		"exec: [curl, 'https://bob:sesame@example.org/']",
		"exec: [curl, 'https://example.org/hooks/T024BE7LD']",
		"create: [sh, -c, 'curl -H \"Authorization: Bearer sesame\" x']",
		"put: [sh, -c, 'PASSWORD=\"sesame\" client']",
		"destroy: [client, dXNlcjpwYXNz]",
		"env: [FROB=c0rrecth0rse]",
		"env: [PASS=abc]",
		"env: [sk-9fQ2xLp7]",
		"exec: client --frob=HUNTER2",
		"env: ['FROB=https://bob:sesame@example.org']",
	};

	ARRAY_EACH(member, members) {
		if (check(f, *member) == 0)
			give_up("it is stored", *member);
		assert_contains(f->err.text, "may be a credential");
	}
}

TEST(every_refused_word_is_placed_at_once)
{
	assert_int_equal(check(f, "flags: [--token=a, -v, 'b --token=a'], env: [PASS=a]"), -1);
	assert_contains(f->err.text, "flags[0], character 1; ");
	assert_contains(f->err.text, "flags[2], character 3; ");
	assert_contains(f->err.text, "env[0], character 1");
}

TEST(a_dump_is_hidden_across_the_lines_of_a_report)
{
	struct secrets secrets = { 0 };

	secrets_add(&f->arena, &secrets, "T", "Qw8E");
	assert_string_equal(
		secrets_hide_in_report(&f->arena, &secrets, "Q\nw\n8\nE\n{\"end\":\"1\"}\n"),
		"$SECRET\n{\"end\":\"1\"}\n");
}

TEST(only_plain_words_are_kept_of_a_program_that_was_given_a_secret)
{
	static const char *const cases[][4] = {
		{ "T", "abc", "no abc, abcd", "no $SECRET, abcd" },
		{ "T", "sesame", "c2VzYW1l xsesamex SESAME sesa",
		  "$SECRET $SECRET $SECRET $SECRET" },
		{ "T", "first\nsecond", "line: second", "line: $SECRET" },
		{ "T", "/tmp/a/b", "at /tmp/a/b", "at $SECRET" },
		{ "T", "Qw8Er5", "got 51 77 38\n 45 72 35 here", "got $SECRET here" },
		{ "T", "Qw8Er5", "got Q   w   8   E   r   5", "got $SECRET" },
		{ "T", "Qw8Er5", "0x51, 0x77, 0x38, 0x45 or 5177 3845 7235", "$SECRET or $SECRET" },
		{ "T", "Qw8Er5", "it is not to be run: status 1", "it is not to be run: status 1" },
		{ "DEBUG", "1", "status 1 of x7Qz9k", "status 1 of x7Qz9k" },
		{ "TMPDIR", "/tmp", "in /tmp", "in /tmp" },
	};

	ARRAY_EACH(one, cases) {
		struct secrets secrets = { 0 };

		secrets_add(&f->arena, &secrets, (*one)[0], (*one)[1]);
		assert_string_equal(secrets_hide(&f->arena, &secrets, (*one)[2]), (*one)[3]);
	}
}

int main(void)
{
	return RUN(CASE(ordinary_words_are_stored),
		   CASE(a_word_that_is_not_known_to_be_safe_is_refused_whatever_it_is_called),
		   CASE(every_refused_word_is_placed_at_once),
		   CASE(a_dump_is_hidden_across_the_lines_of_a_report),
		   CASE(only_plain_words_are_kept_of_a_program_that_was_given_a_secret));
}
