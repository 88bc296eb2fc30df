/* Addresses: what they name, and what of them may be shown. */
#include "tests/unit/unit.h"

#include "base/url.h"

#define HEX40 "0123456789abcdef0123456789abcdef01234567"
#define HEX64 HEX40 "0123456789abcdef01234567"

static const char *const with_secrets[] = {
	"https://bob:SECRET@example.org/f",
	"https://SECRET@example.org/f",
	"https://bob:SECRET@example.org",
	"HTTPS://bob:SECRET@SECRET@example.org/f",
	"https://bob:SECRET/SECRET@example.org/f",
	"https://bob:/SECRET@example.org/f",
	"https://bob:12/SECRET@example.org/f",
	"https://bob.b:12/SECRET@example.org/f",
	"https://bob:SECRET/@example.org/f",
	"https://SECRET/SECRET@example.org/f",
	"https://bob:x@SECRET/SECRET@example.org/f",
	"https://bob:SECRET?SECRET@example.org/f",
	"https://bob:SECRET#SECRET@example.org/f",
	"https://bob:SECRET;SECRET@example.org/f",
	"https://bob:SECRET://SECRET@example.org/f",
	"https://bob:SECRET SECRET@example.org/f",
	"https://bob:12 SECRET@example.org/f",
	"https://bob:x@y SECRET@example.org/f",
	"https://bob:SECRET'\"SECRET@[::1]:8/f",
	"https://bob:a/b@example.org/f?k=SECRET@SECRET",
	"https://example.org/f?jwt=SECRET",
	"https://example.org/f?SECRET",
	"https://example.org/f?SECRET==",
	"https://example.org/f?v=1;token=SECRET",
	"https://example.org/f?id=1&x=SECRET",
	"https://example.org/f?v=SECRET",
	"https://example.org/f?next=http://h/SECRET",
	"https://example.org?SECRET",
	"https://example.org/f;session=SECRET",
	"https://example.org/f#SECRET",
	"https://example.org/f#sha256=SECRET",
	"https://example.org/f?k=SECRET#sha256=" HEX64,
	"https://cache.example/https://bob:SECRET@example.org/f",
	"git:https://bob:SECRET@example.org/r#" HEX40,
	"docker://bob:SECRET@example.org/app@sha256:" HEX64,
	"ssh://bob:SECRET@example.org/r",
	"bob:SECRET@proxy.example:3128",
	"bob:SECRET@example.org:r.git",
	"https//bob:SECRET@example.org/f",
	"https:/bob:SECRET@example.org/f",
	"https:///bob:SECRET@example.org/f",
	"example.org/f?token=SECRET",
	"example.org/f?SECRET",
	"example.org/f#token=SECRET",
	"https:/example.org/f?token=SECRET",
	"https//example.org/f?token=SECRET",
	"https//SECRET@example.org/f",
	"SECRET@example.org/f",
	"SECRET@example.org:8443/f?k=SECRET",
	"--proxy=http://bob:SECRET@proxy.example:3128",
};

static void assert_clean(const char *text)
{
	if (strstr(text, "SECRET"))
		give_up("a secret is left in", text);
}

TEST(no_secret_survives_however_it_is_spelt)
{
	ARRAY_EACH(address, with_secrets) {
		const char *safe = url_redact(&f->arena, *address);

		assert_clean(safe);
		assert_string_equal(url_redact(&f->arena, safe), safe);
		assert_string_equal(url_redact_text(&f->arena, safe), safe);
		assert_clean(url_file_name(&f->arena, *address));
		assert_clean(url_redact(&f->arena, arena_printf(&f->arena, "a %s\nb", *address)));
		err_fill(&f->err, ERR_HOST, "cannot fetch '%s': it is gone", *address);
		assert_clean(f->err.text);
		assert_contains(f->err.text, "': it is gone");
	}
}

TEST(a_token_longer_than_a_message_is_left_out_whole)
{
	err_fill(&f->err, ERR_HOST, "https://SECRET%04000d@example.org/f is gone", 0);
	assert_string_equal(f->err.text, "https://example.org/f is gone");
}

TEST(what_is_safe_stays_as_it_is)
{
	static const char *const safe[] = {
		"https://example.org:8443/a/b.tar#sha256=" HEX64,
		"https://lists.example/devel/2026.1-me@example.org/",
		"https://registry.example:8443/@scope/name/-/name@1.2.tgz",
		"https://bugs.example/show_bug.cgi?id=1234",
		"https://example.org/blob/main/f.c#L10-L12",
		"docker://registry:5000/app:v1@sha256:" HEX64,
		"git:https://example.org/r#" HEX40,
		"docker://alpine@sha256:" HEX64,
		"git:git@example.org:r.git#" HEX40,
		"git@example.org:acme/app.git",
		"ssh://git@example.org:2222/acme/app.git",
		"file:///srv/a@b/c",
		"/home/me@example.org/f",
		"name@v1.2.3/go.mod",
		"^v?1.2",
		"dir/file?.txt",
		"osv:npm/@scope/name",
		"why? ask me@example.org: see https://example.org/a, or b.",
		"",
	};

	ARRAY_EACH(text, safe) {
		assert_string_equal(url_redact(&f->arena, *text), *text);
		assert_string_equal(url_redact_text(&f->arena, *text), *text);
		assert_false(url_is_withheld(*text));
	}
}

TEST(a_login_goes_without_trace_and_parameters_leave_a_fingerprint)
{
	const char *first = url_redact(&f->arena, "https://h.example/f?name=a");

	assert_string_equal(url_redact_text(&f->arena, "at http://u:p@ss@h/a@b and git://t@g"),
			    "at http://h/a@b and git://g");
	/* Locks hold this value, so it must never change. Python's hashlib.scrypt gives it too. */
	assert_string_equal(first, "https://h.example/f?withheld-75853424");
	assert_string_equal(url_redact(&f->arena, "https://u:p@h.example/f?name=a"), first);
	assert_string_not_equal(url_redact(&f->arena, "https://h.example/f?name=b"), first);
	assert_true(url_is_withheld(first));
	assert_false(url_is_withheld(url_redact(&f->arena, "https://h.example/f#part")));
}

TEST(a_repository_is_the_same_by_any_protocol)
{
	static const char *const same[] = {
		"https://bob:pw@Example.ORG:443/acme/app.git/",
		"git@example.org:acme/app.git",
		"ssh://git@example.org:22/acme/app",
		"git://example.org/acme/app/.git",
		"git+ssh://example.org/acme/app",
		"example.org:/acme/app",
	};
	static const char *const other[] = {
		"https://example.org/acme/app2", "https://example.org:8443/acme/app",
		"https://example.com/acme/app",	 "https://example.org/fork/app",
		"example.org/acme/app",		 "/acme/app",
	};

	ARRAY_EACH(address, same)
		assert_true(url_same_repository("https://example.org/acme/app", *address));
	ARRAY_EACH(address, other)
		assert_false(url_same_repository("https://example.org/acme/app", *address));
	assert_true(url_same_repository(f->dir, arena_printf(&f->arena, "file://%s/.", f->dir)));
}

TEST(only_loopback_is_this_machine)
{
	static const char *const insecure[] = {
		"http://example.org/f",	      "HTTP://example.org/f",
		"git://example.org/r",	      "http://127.0.0.1.example.org/f",
		"http://localhost@h.example", "http://192.0.2.1/f",
	};
	static const char *const secure[] = {
		"https://example.org/f", "git@example.org:r",  "http://localhost:8/f",
		"http://127.1.2.3/f",	 "http://u:p@[::1]/f", "dir/f",
	};

	ARRAY_EACH(address, insecure)
		assert_true(url_is_insecure(*address));
	ARRAY_EACH(address, secure)
		assert_false(url_is_insecure(*address));
}

TEST(a_colon_before_any_slash_makes_an_ssh_address)
{
	struct url url;

	assert_null(url_local_path("work:app"));
	assert_string_equal(url_local_path("./work:app"), "./work:app");
	assert_holds(url_parse(&f->arena, "git@[::1]:a:b", &url));
	assert_string_equal(arena_printf(&f->arena, "%s %s %s", url.user, url.host, url.path),
			    "git ::1 a:b");
}

TEST(an_origin_is_the_server_alone)
{
	struct arena *arena = &f->arena;
	const char *origin = url_origin(arena, "https://example.org/a");

	assert_string_equal(url_origin(arena, "HTTPS://me:pw@Example.org:443?b"), origin);
	assert_string_not_equal(url_origin(arena, "https://example.org:444/a"), origin);
	assert_null(url_origin(arena, "file:///a"));
}

TEST(a_query_grows_before_the_fragment)
{
	assert_string_equal(url_add_query(&f->arena, "https://example.org/t?a=1#f", "b=c:%40"),
			    "https://example.org/t?a=1&b=c:%40#f");
	assert_null(url_add_query(&f->arena, "/etc/passwd", "b=2"));
}

int main(void)
{
	return RUN(CASE(no_secret_survives_however_it_is_spelt),
		   CASE(a_token_longer_than_a_message_is_left_out_whole),
		   CASE(what_is_safe_stays_as_it_is),
		   CASE(a_login_goes_without_trace_and_parameters_leave_a_fingerprint),
		   CASE(a_repository_is_the_same_by_any_protocol),
		   CASE(an_origin_is_the_server_alone), CASE(a_query_grows_before_the_fragment),
		   CASE(only_loopback_is_this_machine),
		   CASE(a_colon_before_any_slash_makes_an_ssh_address));
}
