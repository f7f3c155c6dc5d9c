#include "core/companion/spawn.h"

#include "core/valgrind/system.h"

enum {
    GET_CHILD_SUBREAPER = 37,
    CLOSE_RANGE = 436,
    MAX_RESERVED_FDS = 20,
    MAX_VARIABLES = 32,
};

static _Noreturn void leave(void)
{
    for (;;)
        system_call(__NR_exit_group, 0, 0, 0, 0);
}

/* With `signal` 0, wait() cannot see the child. qemu-user knows only SIGCHLD. */
static long fork_with(UWord signal)
{
    return system_call(__NR_clone, signal, 0, 0, 0);
}

static void wait_for(long pid)
{
    VG_(waitpid)((Int)pid, &(Int){ 0 }, __VKI_WALL);
}

static bool adopts_orphans(void)
{
    int is_subreaper = 0;
    system_call(__NR_prctl, GET_CHILD_SUBREAPER, (UWord)&is_subreaper, 0, 0);
    return is_subreaper || VG_(getpid)() == 1;
}

/* The rest of the program's environment may preload libraries. These say where debug files are. */
static void choose_variables(const char *environment[MAX_VARIABLES + 2])
{
    static const char *const starts[] = { "DEBUGINFOD_",  "LIVEGRIND_KEEP=", "XDG_CACHE_HOME=",
                                          "HOME=",        "http_proxy=",     "https_proxy=",
                                          "HTTPS_PROXY=", "no_proxy=",       "NO_PROXY=" };
    size_t n_chosen = 0;
    for (char **variable = VG_(client_envp); *variable && n_chosen < MAX_VARIABLES; variable++)
        for (size_t i = 0; i < N_ITEMS(starts); i++)
            if (VG_(strncmp)(*variable, starts[i], VG_(strlen)(starts[i])) == 0)
                environment[n_chosen++] = *variable;
    struct vki_termios settings;
    if (system_call(__NR_ioctl, 2, VKI_TCGETS, (UWord)&settings, 0) == 0)
        environment[n_chosen++] = "DEBUGINFOD_PROGRESS=1";
    environment[n_chosen] = NULL;
}

static _Noreturn void become_companion(int socket_fd)
{
    char program[MAX_PATH_BYTES];
    VG_(snprintf)(program, sizeof program, "%s/livegrind", VG_(libdir));
    const char *arguments[] = { "livegrind", "companion", NULL };
    const char *environment[MAX_VARIABLES + 2];
    choose_variables(environment);
    VG_(dup2)(socket_fd, 0);
    system_call(__NR_execve, (UWord)program, (UWord)arguments, (UWord)environment, 0);
    leave();
}

/* An orphan would come back to such a program, so this process stays as the companion's parent. */
static _Noreturn void stand_between(void)
{
    if (system_call(CLOSE_RANGE, 0, ~0U, 0, 0) != 0)
        for (Int fd = 0; fd <= VG_(fd_hard_limit) + MAX_RESERVED_FDS; fd++)
            VG_(close)(fd);
    wait_for(-1);
    leave();
}

void spawn_companion(int socket_fd)
{
    bool must_stay = adopts_orphans();
    long pid = fork_with(0);
    if (pid == -VKI_EINVAL && !must_stay)
        pid = fork_with(VKI_SIGCHLD);
    if (pid > 0 && !must_stay)
        wait_for(pid);
    if (pid != 0)
        return;
    /* Out of reach of Ctrl-C, and of whatever the program sends to its group. */
    system_call(__NR_setsid, 0, 0, 0, 0);
    if (fork_with(VKI_SIGCHLD) == 0)
        become_companion(socket_fd);
    if (must_stay)
        stand_between();
    leave();
}
