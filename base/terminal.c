#include "base/terminal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/random.h>
#include <termios.h>
#include <unistd.h>

#include "base/file.h"

int terminal_open(struct terminal *terminal, struct err *err)
{
	unsigned short pixels[2] = { 0 };
	struct termios mode;
	struct stat st;

	*terminal = (struct terminal){ true, -1, -1 };
	terminal->master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
	if (terminal->master >= 0 && unlockpt(terminal->master) == 0)
		terminal->slave =
			ioctl(terminal->master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (terminal->slave < 0 || fstat(terminal->slave, &st) < 0 ||
	    tcgetattr(terminal->slave, &mode) < 0 || getrandom(pixels, sizeof pixels, 0) < 0) {
		terminal_close(terminal);
		return err_sys(err, "cannot make a terminal");
	}
	terminal->device = st.st_rdev;
	terminal->size = (struct winsize){ 24, 80, pixels[0] | 1, pixels[1] | 1 };
	mode.c_lflag &= ~(tcflag_t)ECHO;
	tcsetattr(terminal->slave, TCSANOW, &mode);
	ioctl(terminal->slave, TIOCSWINSZ, &terminal->size);
	return 0;
}

void terminal_close(struct terminal *terminal)
{
	if (!terminal->is_open)
		return;
	close_fd(&terminal->master);
	close_fd(&terminal->slave);
	terminal->is_open = false;
}

int terminal_control(const struct terminal *terminal, struct err *err)
{
	/* The leader of a process group cannot start a session. */
	if (setpgid(0, getppid()) < 0 || setsid() < 0 || ioctl(terminal->slave, TIOCSCTTY, 0) < 0)
		return err_sys(err, "cannot take a controlling terminal");
	return 0;
}

bool terminal_controls(const struct terminal *terminal, pid_t pid)
{
	pid_t session = terminal->is_open ? tcgetsid(terminal->master) : -1;

	return session > 0 && getsid(pid) == session;
}
