/* Does what servers do, as its arguments say, and prints the id of the process that then serves.
 * That one calls serve for each `s` on stdin and acknowledges it, and exits with 7 at the end. */
#define _GNU_SOURCE
#include "program.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NOBODY = 65534,
    MAX_FORBIDDEN = 8,
};

void *volatile kept;

NI void serve(void)
{
    kept = malloc(100);
}

static int set_title(void)
{
    for (char **variable = environ; *variable; variable++)
        memset(*variable, 0, strlen(*variable));
    return 0;
}

/* The list ends with -1. */
static int forbid(const int *numbers)
{
    struct sock_filter rules[2 * MAX_FORBIDDEN + 2] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
    };
    unsigned short n_rules = 1;
    for (; *numbers >= 0; numbers++) {
        rules[n_rules++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, *numbers, 0, 1);
        rules[n_rules++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
    }
    rules[n_rules++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ n_rules, rules });
}

static int leave_to_child(void)
{
    int status = 0;
    pid_t child = fork();
    if (child > 0)
        exit(wait(&status) == child && WIFEXITED(status) ? WEXITSTATUS(status) : 1);
    return child;
}

static void *serve_once(void *result)
{
    serve();
    return result;
}

static int serve_in_thread(void)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, serve_once, NULL) || pthread_join(thread, NULL);
}

static int take_step(const char *step)
{
#define IS(name) (strcmp(step, name) == 0)
    if (IS("no-processes"))
        return forbid((int[]){ SYS_clone, SYS_fork, SYS_vfork, SYS_execve, -1 });
    if (IS("no-network"))
        return forbid((int[]){ SYS_socket, SYS_socketpair, SYS_sendmsg, SYS_recvmsg, SYS_getsockopt,
                               SYS_process_vm_readv, -1 });
    if (IS("no-opening"))
        return forbid((int[]){ SYS_open, SYS_openat, -1 });
    if (IS("no-signal-stack"))
        return forbid((int[]){ SYS_sigaltstack, -1 });
    if (IS("thread"))
        return serve_in_thread();
    if (IS("childless"))
        return waitpid(-1, NULL, WNOHANG) != -1 || errno != ECHILD;
    if (IS("chroot"))
        return mkdir("jail", 0755) || chroot("jail") || chdir("/");
    if (IS("drop"))
        return setgid(NOBODY) || setuid(NOBODY);
    return IS("title") ? set_title() : IS("cd") ? chdir("/") : !IS("fork") || leave_to_child();
}

int main(int n_words, char **words)
{
    for (int i = 1; i < n_words; i++)
        if (take_step(words[i]))
            return 1;
    dprintf(STDOUT_FILENO, "%d\n", getpid());
    for (char byte = 0; read(STDIN_FILENO, &byte, 1) == 1 && byte == 's';) {
        serve();
        dprintf(STDOUT_FILENO, "served\n");
    }
    return 7;
}
