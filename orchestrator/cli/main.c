/* The only place that prints an error or chooses the exit status. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/log.h"
#include "base/privilege.h"
#include "orchestrator/cli/command.h"

static int dispatch(struct call *call, struct err *err)
{
	if (call_has(call, "version"))
		help_version(call);
	else if (call_has(call, "help") && call->command)
		help_command(call->command, &call->out);
	else if (call_has(call, "help"))
		help_overview(&call->out);
	else if (call->command)
		return call->command->run(call, err);
	else {
		help_overview(&call->advice);
		return err_set(err, ERR_INPUT, "give a command");
	}
	return 0;
}

static int serve(int argc, char *const argv[], struct err *err)
{
	AUTO(call_free) struct call call = { 0 };
	int result = call_parse(&call, argc, argv, err) < 0 ? -1 : dispatch(&call, err);

	/* A reader that has seen enough, such as head, is no failure. */
	if (!call_flush(&call) && call.write_errno != EPIPE && result == 0)
		return err_set(err, ERR_HOST, "cannot write the result: %s",
			       strerror(call.write_errno));
	fputs(buf_text(&call.advice), stderr);
	return result;
}

int main(int argc, char *argv[])
{
	struct err err = { 0 };
	int result;

	interrupt_install();
	result = serve(argc, argv, &err);
	/* A leak checker can inspect a process only if its ids agree. */
	privilege_raise();
	/* Whatever else failed, such as a read, failed because of the signal. */
	if (result == 0 || err.kind != ERR_INTERRUPTED)
		result |= interrupt_check(&err);
	if (result == 0)
		return 0;
	log_error(&err);
	if (interrupt_signal())
		interrupt_exit();
	return err.kind == ERR_DIFFERS ? 1 : err.kind == ERR_INPUT ? 2 : 3;
}
