#include "shell/screen/terminal.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

/* ncurses knows these only as parts of one capability, which a signal handler cannot expand. */
#define MOUSE_OFF "\033[?1006;1000l"

enum {
    /* For the rest of a key's sequence. */
    ESCAPE_MS = 25,
    N_BUTTONS = 5,
    MAX_CLICKS = 8,
};

static const int noted[] = { SIGWINCH, SIGINT, SIGTSTP, SIGCONT };
static const int fatal[] = { SIGHUP, SIGTERM, SIGQUIT, SIGABRT, SIGSEGV, SIGBUS, SIGFPE,
                             SIGILL, SIGTRAP, SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2 };

static struct {
    SCREEN *curses;
    /* The one that ncurses writes to. */
    int output_fd;
    int signal_pipe[2];
    struct termios modes;
    /* What leaves the screen. */
    char *farewell;
    struct sigaction earlier[NSIG];
    bool is_gone;
    /* One KEY_MOUSE may stand for several events, of which ncurses gives the last first. */
    struct press clicks[MAX_CLICKS];
    size_t n_clicks;
} tty;

static void note_signal(int number)
{
    int saved_errno = errno;
    while (write(tty.signal_pipe[1], &(char){ (char)number }, 1) < 0 && errno == EINTR)
        continue;
    errno = saved_errno;
}

/* Another thread may be drawing, and must not go on with that. */
static void die(int number)
{
    close(tty.output_fd);
    while (write(STDOUT_FILENO, tty.farewell, strlen(tty.farewell)) < 0 && errno == EINTR)
        continue;
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &tty.modes);
    sigaction(number, &tty.earlier[number], NULL);
    raise(number);
}

static void handle(const int *numbers, size_t n_numbers, void (*handler)(int))
{
    for (const int *number = numbers; number < numbers + n_numbers; number++) {
        struct sigaction *earlier = &tty.earlier[*number];
        if (!handler)
            sigaction(*number, earlier, NULL);
        else if (sigaction(*number, NULL, earlier) == 0 && earlier->sa_handler != SIG_IGN)
            sigaction(*number, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_RESTART },
                      NULL);
    }
}

bool terminal_check(GError **error)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return fail(error, "the view needs a terminal; without one, there are 'livegrind report' "
                           "and 'livegrind ctl'");
    const char *name = g_getenv("TERM");
    /* Readline has one of its own. */
    TERMINAL *earlier = set_curterm(NULL);
    bool is_known = setupterm(NULL, STDOUT_FILENO, &(int){ 0 }) == OK;
    bool is_able = is_known && cursor_address;
    if (is_known)
        del_curterm(cur_term);
    set_curterm(earlier);
    return is_able ||
           fail(error, "the view needs a terminal that can move its cursor, and TERM=%s is %s",
                name ? name : "", is_known ? "none" : "unknown here");
}

/* Without the delays, such as $<2>, which only tputs understands. */
static char *compose_farewell(bool has_mouse)
{
    const char *const parts[] = { exit_attribute_mode, cursor_normal, keypad_local, exit_ca_mode };
    GString *text = g_string_new(has_mouse ? MOUSE_OFF : "");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i])
            g_string_append_len(text, parts[i], (gssize)strcspn(parts[i], "$"));
    return g_string_free(text, FALSE);
}

static void start_curses(void)
{
    setlocale(LC_CTYPE, "");
    tty.output_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    tty.curses = newterm(NULL, fdopen(tty.output_fd, "w"), stdin);
    g_assert(tty.curses);
    set_escdelay(ESCAPE_MS);
    raw();
    noecho();
    nonl();
    nodelay(stdscr, TRUE);
    keypad(stdscr, TRUE);
    typeahead(-1);
    mouseinterval(0);
    /* After an event that the mask leaves out, ncurses 6.4 waits for another, whatever the delay.
     */
    mmask_t wanted = REPORT_MOUSE_POSITION;
    for (int button = 1; button <= N_BUTTONS; button++)
        wanted |=
            (mmask_t)NCURSES_MOUSE_MASK(button, NCURSES_BUTTON_PRESSED | NCURSES_BUTTON_RELEASED);
    tty.farewell = compose_farewell(mousemask(wanted, NULL) != 0);
}

static void follow_size(void)
{
    struct winsize size = { 0 };
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    terminal_distrust();
}

void terminal_take(void)
{
    fflush(stdout);
    if (!tty.curses && pipe2(tty.signal_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        g_error("no pipe: %s", g_strerror(errno));
    /* In the background this stops the process, until the modes are those to come back to. */
    tcdrain(STDOUT_FILENO);
    tcgetattr(STDIN_FILENO, &tty.modes);
    /* Before ncurses, which then leaves these alone. */
    handle(noted, G_N_ELEMENTS(noted), note_signal);
    if (tty.curses)
        set_term(tty.curses);
    else
        start_curses();
    handle(fatal, G_N_ELEMENTS(fatal), die);
    follow_size();
    werase(stdscr);
    wrefresh(stdscr);
}

void terminal_give_back(void)
{
    endwin();
    tcsetattr(STDIN_FILENO, TCSANOW, &tty.modes);
    handle(fatal, G_N_ELEMENTS(fatal), NULL);
    handle(noted, G_N_ELEMENTS(noted), NULL);
}

void terminal_distrust(void)
{
    clearok(curscr, TRUE);
}

void terminal_wait(int fd, int timeout_ms)
{
    struct pollfd fds[] = { { STDIN_FILENO, POLLIN },
                            { tty.signal_pipe[0], POLLIN },
                            { fd, POLLIN } };
    poll(fds, G_N_ELEMENTS(fds), timeout_ms);
    tty.is_gone |= (fds[0].revents & (POLLHUP | POLLERR | POLLNVAL)) != 0;
}

/* Ctrl-Z is for the whole group. That signal might reach another thread of ours, and stop this one
 * only after it has taken the terminal again. */
static struct press suspend(bool with_group)
{
    if (tty.earlier[SIGTSTP].sa_handler == SIG_IGN)
        return (struct press){ PRESS_NONE };
    terminal_give_back();
    signal(SIGTSTP, SIG_IGN);
    if (with_group)
        kill(0, SIGTSTP);
    signal(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    terminal_take();
    return (struct press){ PRESS_RESIZE };
}

static struct press follow_signal(int number)
{
    if (number == SIGINT)
        return (struct press){ PRESS_CONTROL('C') };
    if (number == SIGTSTP)
        return suspend(false);
    if (number == SIGCONT)
        reset_prog_mode();
    follow_size();
    return (struct press){ PRESS_RESIZE };
}

static struct press next_click(void)
{
    return tty.n_clicks ? tty.clicks[--tty.n_clicks] : (struct press){ PRESS_NONE };
}

static struct press read_mouse(void)
{
    for (MEVENT event; tty.n_clicks < MAX_CLICKS && getmouse(&event) == OK;) {
        gunichar key = event.bstate & BUTTON1_PRESSED   ? PRESS_CLICK
                       : event.bstate & BUTTON3_PRESSED ? PRESS_RIGHT_CLICK
                       : event.bstate & BUTTON4_PRESSED ? PRESS_WHEEL_UP
                       : event.bstate & BUTTON5_PRESSED ? PRESS_WHEEL_DOWN
                                                        : PRESS_NONE;
        if (key)
            tty.clicks[tty.n_clicks++] = (struct press){ key, event.y, event.x };
    }
    return next_click();
}

static struct press translate_special(wint_t code)
{
    static const struct {
        wint_t code;
        gunichar key;
    } specials[] = {
        { KEY_UP, PRESS_UP },         { KEY_DOWN, PRESS_DOWN },
        { KEY_LEFT, PRESS_LEFT },     { KEY_RIGHT, PRESS_RIGHT },
        { KEY_PPAGE, PRESS_PAGE_UP }, { KEY_NPAGE, PRESS_PAGE_DOWN },
        { KEY_HOME, PRESS_HOME },     { KEY_END, PRESS_END },
        { KEY_DC, PRESS_DELETE },     { KEY_BTAB, PRESS_BACK_TAB },
        { KEY_ENTER, PRESS_ENTER },   { KEY_BACKSPACE, PRESS_BACKSPACE },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(specials); i++)
        if (specials[i].code == code)
            return (struct press){ specials[i].key };
    return code == KEY_MOUSE ? read_mouse() : (struct press){ PRESS_NONE };
}

/* What terminfo does not know, such as an arrow with Ctrl, must not be taken for several keys. */
static struct press read_escape(void)
{
    int next = wgetch(stdscr);
    if (next != '[') {
        if (next != ERR)
            ungetch(next);
        return (struct press){ PRESS_ESCAPE };
    }
    while ((next = wgetch(stdscr)) != ERR && next < '@')
        continue;
    return (struct press){ PRESS_NONE };
}

static struct press translate(wint_t code)
{
    switch (code) {
    case PRESS_ESCAPE:
        return read_escape();
    case '\n':
        return (struct press){ PRESS_ENTER };
    case '\b':
        return (struct press){ PRESS_BACKSPACE };
    case PRESS_CONTROL('Z'):
        return suspend(true);
    case PRESS_CONTROL('L'):
        return follow_signal(SIGWINCH);
    default:
        return (struct press){ code };
    }
}

struct press terminal_read(void)
{
    char number = 0;
    if (tty.is_gone)
        return (struct press){ PRESS_HANGUP };
    if (read(tty.signal_pipe[0], &number, 1) == 1)
        return follow_signal(number);
    struct press press = next_click();
    wint_t code = 0;
    for (int kind = 0; !press.key && (kind = wget_wch(stdscr, &code)) != ERR;)
        press = kind == KEY_CODE_YES ? translate_special(code) : translate(code);
    return press;
}
