#include "gdbstub/server/reporter.h"

#include "core/record/recorder.h"
#include "core/valgrind/system.h"

enum {
    EXIT_CANNOT_START = 127,
    /* One full packet of Valgrind's gdbserver. */
    CHUNK_BYTES = 8000,
};

static _Noreturn void leave(int status)
{
    for (;;)
        system_call(__NR_exit_group, (UWord)status, 0, 0, 0);
}

/* A fork that sends no signal when it ends, so that the program's wait() cannot see it. */
static long fork_unseen(void)
{
    return system_call(__NR_clone, 0, 0, 0, 0);
}

/* qemu-user knows only this kind. */
static long fork_plainly(void)
{
    return system_call(__NR_clone, VKI_SIGCHLD, 0, 0, 0);
}

/* The default action also discards a signal that is pending. */
static void set_child_action(const vki_sigaction_toK_t *action, vki_sigaction_toK_t *old)
{
    system_call(__NR_rt_sigaction, VKI_SIGCHLD, (UWord)action, (UWord)old, sizeof(vki_sigset_t));
}

static const vki_sigaction_toK_t default_action;

/* Drops the signal of a plain fork, and sends again one that a child of the program's caused. */
static void restore_child_action(const vki_sigaction_toK_t *action)
{
    enum {
        ANY_CHILD = 0,
        PEEK_AT_ENDED = 0x1000005,
    };
    set_child_action(&default_action, NULL);
    set_child_action(action, NULL);
    vki_siginfo_t ended = { 0 };
    system_call(__NR_waitid, ANY_CHILD, 0, (UWord)&ended, PEEK_AT_ENDED);
    if (ended.si_signo)
        system_call(__NR_kill, (UWord)VG_(getpid)(), VKI_SIGCHLD, 0, 0);
}

static int wait_for(long pid)
{
    Int status = 0;
    if (VG_(waitpid)((Int)pid, &status, __VKI_WALL) != pid)
        return EXIT_CANNOT_START;
    bool has_exited = (status & 0x7f) == 0;
    return has_exited ? status >> 8 & 0xff : 128 + (status & 0x7f);
}

static _Noreturn void become_reporter(const char *line, int output_fd)
{
    char program[MAX_PATH_BYTES];
    VG_(snprintf)(program, sizeof program, "%s/livegrind", VG_(libdir));
    const char *arguments[] = { program, "relay", recorder_path(), line, NULL };
    /* The program's environment may preload libraries. */
    const char *environment[] = { NULL };

    /* The pipe is descriptor 0 or 1 if the program has closed those. */
    int safe_output_fd = VG_(safe_fd)(output_fd);
    VG_(dup2)(recorder_fd(), 0);
    VG_(dup2)(safe_output_fd, 1);
    VG_(dup2)(safe_output_fd, 2);
    VG_(sigprocmask)(VKI_SIG_SETMASK, &(vki_sigset_t){ 0 }, NULL);
    system_call(__NR_execve, (UWord)program, (UWord)arguments, (UWord)environment, 0);
    leave(EXIT_CANNOT_START);
}

/* An exec makes a process signal its parent after all, so this one stands in between. */
static _Noreturn void become_go_between(const char *line, const Int pipe_fds[2])
{
    set_child_action(&default_action, NULL);
    VG_(close)(pipe_fds[0]);
    long pid = fork_plainly();
    if (pid == 0)
        become_reporter(line, pipe_fds[1]);
    leave(pid < 0 ? EXIT_CANNOT_START : wait_for(pid));
}

static void relay(int fd, UInt (*print)(const HChar *format, ...))
{
    char chunk[CHUNK_BYTES + 1];
    for (Int n_read = 0; (n_read = VG_(read)(fd, chunk, CHUNK_BYTES)) > 0;) {
        chunk[n_read] = '\0';
        print("%s", chunk);
    }
}

enum reporter_result reporter_run(const char *line, UInt (*print)(const HChar *format, ...))
{
    Int pipe_fds[2];
    if (VG_(pipe)(pipe_fds) != 0)
        return REPORTER_UNAVAILABLE;
    vki_sigaction_toK_t child_action = { 0 };
    long pid = fork_unseen();
    bool is_plain = pid == -VKI_EINVAL;
    if (is_plain) {
        set_child_action(&default_action, &child_action);
        pid = fork_plainly();
    }
    if (pid == 0)
        become_go_between(line, pipe_fds);
    VG_(close)(pipe_fds[1]);
    relay(pipe_fds[0], print);
    VG_(close)(pipe_fds[0]);

    int status = pid < 0 ? EXIT_CANNOT_START : wait_for(pid);
    if (is_plain)
        restore_child_action(&child_action);
    if (status == EXIT_CANNOT_START)
        return REPORTER_UNAVAILABLE;
    if (status > 128)
        print("livegrind: the report was ended by signal %d\n", status - 128);
    return status ? REPORTER_FAILED : REPORTER_SUCCEEDED;
}
