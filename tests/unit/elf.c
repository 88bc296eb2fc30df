/* Programs and kernel modules, as the compiler makes them. */
#include "tests/unit/unit.h"

#include "base/proc.h"
#include "images/assemble/kernel.h"
#include "orchestrator/launch/interpreter.h"

/* Runs a script in the test's directory, and returns the path of a file that it made. */
static const char *make(struct fixture *f, const char *name, const char *script)
{
	AUTO(output_free) struct output output = { 0 };
	struct proc proc = { WORDS("/bin/sh", "-ec", script), WORDS("PATH=/usr/bin:/bin"),
			     .dir = f->dir };

	assert_ok(proc_run(&proc, &output, &f->err));
	return path_join(&f->arena, f->dir, name);
}

static int inspect(struct fixture *f, const char *script, struct interpreter *found)
{
	return interpreter_of(&f->arena, make(f, "program", script), found, &f->err);
}

#define COMPILE "echo 'int main(void) { return 0; }' | gcc -x c -o program - "

TEST(a_program_names_its_loader_unless_it_is_static_or_damaged)
{
	struct interpreter found;

	assert_ok(inspect(f, COMPILE "-static", &found));
	assert_null(found.path);
	assert_ok(inspect(f, COMPILE "-Wl,--dynamic-linker=/my/loader", &found));
	assert_string_equal(found.path, "/my/loader");
	assert_fails(inspect(f, "truncate -s 100 program", &found), "cut short");
	assert_fails(inspect(f, "echo text >program", &found), "neither a 64-bit program");
}

static int build_initramfs(struct fixture *f, const char *script, struct artifact *initramfs)
{
	struct artifact probe = { .kind = "probe", .name = "probe" };
	struct artifact package = { .kind = "download", .name = "kernel.tar" };

	assert_ok(store_put(&f->lab, "probe", 5, &probe, &f->err));
	assert_ok(store_adopt(&f->lab, make(f, "kernel.tar", script), &package, &f->err));
	return kernel_initramfs(&f->arena, &f->lab, &(struct artifacts){ &package, 1 },
				&(struct strs){ 0 }, &probe, initramfs, &f->err);
}

TEST(a_module_is_loaded_after_those_that_it_needs)
{
	/* Only the section .modinfo counts: each module also has a decoy before it. */
	const char *script = "mkdir -p lib/modules/1; module() { "
			     "printf '.data\\n.asciz \"\", \"depends=unused\"\\n"
			     ".section .modinfo\\n.asciz \"depends=%s\"\\n' \"$2\" | as -o "
			     "lib/modules/1/$1.ko; };"
			     "module ext4 jbd2,built_in,mb-cache; module jbd2 mb_cache; module "
			     "mb-cache; module unused;"
			     "gzip lib/modules/1/jbd2.ko; tar cf kernel.tar lib";
	const char *const names[] = { "000-mb_cache.ko", "001-jbd2.ko", "002-ext4.ko" };
	AUTO(buf_free) struct buf cpio = { 0 };
	struct artifact initramfs;

	assert_ok(build_initramfs(f, script, &initramfs));
	assert_ok(store_read(&f->lab, &initramfs.digest, &cpio, &f->err));
	ARRAY_EACH(name, names)
		assert_non_null(memmem(cpio.data, cpio.len, *name, strlen(*name)));
	assert_fails(build_initramfs(f, "seq 99 >lib/modules/1/ext4.ko; tar cf kernel.tar lib",
				     &initramfs),
		     "the module ext4: it is no kernel module");
}

int main(void)
{
	return RUN(CASE(a_program_names_its_loader_unless_it_is_static_or_damaged),
		   CASE(a_module_is_loaded_after_those_that_it_needs));
}
