#include "orchestrator/drivers/machine.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>

#include "base/file.h"
#include "orchestrator/launch/program.h"
#include "orchestrator/launch/sandbox.h"

enum {
	DEFAULT_MEMORY_MIB = 256
};

static void add_file(struct layer *layer, const char *path, const char *text)
{
	layer_add_file(layer, path, 0600, text, text ? strlen(text) : 0);
}

int machine_need_kvm(struct sandbox *box, struct err *err)
{
	if (!box->host->kvm_problem)
		return 0;
	return err_set(err, ERR_HOST, "it needs KVM, but %s; --host vm has one",
		       box->host->kvm_problem);
}

static int within(uint64_t given, int otherwise)
{
	return given == 0 ? otherwise : given < INT_MAX ? (int)given : INT_MAX;
}

void machine_size(struct sandbox *box, struct machine *machine)
{
	machine->cpus = within(box->target->cpus, 1);
	machine->memory_mib = within(box->target->memory_mib, DEFAULT_MEMORY_MIB);
	json_put(box->settings, "cpus", json_integer(machine->cpus));
}

static int write_request(struct sandbox *box, const struct request *request, const char *path,
			 struct err *err)
{
	AUTO(layer_free) struct layer layer = { .name = "the request" };
	AUTO(tree_free) struct tree tree = { 0 };
	struct strs argv = { 0 };

	strs_add_all(&layer.arena, &argv, request->argv);
	json_put(box->settings, "guest_argv", json_texts(&argv));
	add_file(&layer, GUEST_ARGV, strs_join(&layer.arena, &argv, "\n"));
	if (request->input || box->driver->no_stdin)
		add_file(&layer, GUEST_STDIN, request->input);
	return tree_apply(&tree, &layer, err) < 0
		       ? -1
		       : format_write_tree(&format_cpio, &tree, path, err);
}

int machine_prepare(struct sandbox *box, const struct request *request, struct machine *machine,
		    struct err *err)
{
	const struct launch_files *files = box->files;
	const char *image = store_path(&box->arena, box->lab, &files->image.digest);
	const char *tail = sandbox_path(box, "request.cpio");
	AUTO(close_fd) int fd = -1;

	*machine = (struct machine){ store_path(&box->arena, box->lab, &files->kernel.digest),
				     sandbox_path(box, "initramfs"),
				     files->initramfs.name ? image : NULL };
	machine_size(box, machine);
	chmod(box->dir, 0700); /* the input may be a key */
	if (write_request(box, request, tail, err) < 0 ||
	    (fd = file_open(machine->initramfs, O_WRONLY | O_CREAT | O_TRUNC, err)) < 0 ||
	    file_append(fd,
			machine->disk ? store_path(&box->arena, box->lab, &files->initramfs.digest)
				      : image,
			err) < 0)
		return -1;
	return file_append(fd, tail, err);
}

int machine_read_console(struct output *output, struct err *err)
{
	AUTO(arena_free) struct arena arena = { 0 };
	struct strs lines = text_split(&arena, buf_text(&output->out), "\n");
	const char *status = NULL, *last_words = "it printed nothing";
	bool panicked = false;

	buf_free(&output->out);
	VEC_EACH(line, &lines) {
		const char *printed = text_after(*line, CONSOLE_OUTPUT);

		if (text_after(*line, CONSOLE_STATUS))
			status = text_after(*line, CONSOLE_STATUS);
		else
			buf_printf(printed ? &output->out : &output->log, "%s\n",
				   printed ? printed : *line);
		if (!panicked)
			last_words = *line;
		panicked |= strstr(*line, "Kernel panic") != NULL;
	}
	if (!status)
		return err_set(err, ERR_HOST, "the guest ended before its command did: %.200s",
			       text_printable(&arena, last_words));
	if (strcmp(status, "0") != 0)
		return err_set(err, ERR_HOST, "the guest's command ended with wait status %.20s",
			       text_printable(&arena, status));
	return 0;
}

int machine_run(struct sandbox *box, const char *const words[], struct output *output,
		struct err *err)
{
	struct err ignored;

	if (program_run(box, words, NULL, output, err) == 0)
		return machine_read_console(output, err);
	machine_read_console(output, &ignored);
	return -1;
}
