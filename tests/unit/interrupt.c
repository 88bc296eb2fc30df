/* The watchdog, against a process that never looks at the flag. */
#include "tests/unit/unit.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/draft.h"
#include "ledger/pending.h"

static _Noreturn void begin_outputs_and_hang(struct fixture *f, const char *out)
{
	struct pending file = { 0 }, tree = { 0 };
	struct draft draft = { 0 };

	interrupt_install();
	alarm(60);
	if (draft_open(&draft, path_join(&f->arena, out, "old"), &f->err) < 0 ||
	    file_write_all(draft.fd, "new", 3, &f->err) < 0 ||
	    pending_open(&file, &f->lab, path_join(&f->arena, out, "file"), false, false, &f->err) <
		    0 ||
	    file_write(file.temporary, "half", 4, 0644, &f->err) < 0 ||
	    pending_open(&tree, &f->lab, path_join(&f->arena, out, "tree"), true, false, &f->err) <
		    0 ||
	    dir_create(path_join(&f->arena, tree.temporary, "usr/bin"), &f->err) < 0)
		_exit(1);
	raise(SIGTERM);
	for (;;)
		pause();
}

TEST(it_dies_of_the_signal_and_leaves_no_draft)
{
	const char *out = path_join(&f->arena, f->dir, "out");
	struct strs names;
	int status;
	pid_t pid;

	assert_ok(dir_create(out, &f->err));
	assert_ok(file_write(path_join(&f->arena, out, "old"), "old", 3, 0644, &f->err));
	if ((pid = fork()) == 0)
		begin_outputs_and_hang(f, out);
	assert_int_equal(waitpid(pid, &status, 0), pid);
	assert_holds(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
	assert_ok(dir_list(&f->arena, out, &names, &f->err));
	assert_string_equal(strs_join(&f->arena, &names, " "), "old");
	assert_string_equal(file_peek(&f->arena, path_join(&f->arena, out, "old")), "old");
}

int main(void)
{
	return RUN(CASE(it_dies_of_the_signal_and_leaves_no_draft));
}
