/* A master that does what its input says, and prints a line when that is done:
 * f forks a worker and prints its id, w has each worker call `serve`, e ends the oldest,
 * s runs a program by way of the shell, and d makes the master a daemon with a new id.
 * Each worker allocates one block. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_WORKERS = 64
};

static int orders[MAX_WORKERS];
static int first_worker;
static int n_workers;
static int done[2];
static volatile int sink;
static void *volatile block;

__attribute__((noinline)) static void serve(void)
{
    for (int i = 0; i < 1000; i++)
        sink += i;
}

static _Noreturn void work(int fd, char *title)
{
    char order = 0;
    block = malloc(4321);
    memset(title, 0, strlen(title));
    sprintf(title, "worker: no. %d", n_workers);
    for (int i = first_worker; i < n_workers; i++)
        close(orders[i]);
    while (write(done[1], ".", 1) == 1 && read(fd, &order, 1) == 1)
        serve();
    _exit(0);
}

static void await_worker(void)
{
    char dot = 0;
    if (read(done[0], &dot, 1) != 1)
        exit(1);
}

static int add_worker(char *title)
{
    int ends[2];
    int pid = pipe(ends) == 0 ? fork() : -1;
    if (pid < 0)
        exit(1);
    close(ends[pid == 0]);
    if (pid == 0)
        work(ends[0], title);
    orders[n_workers++] = ends[1];
    await_worker();
    return pid;
}

int main(int argc, char **argv)
{
    (void)argc;
    if (pipe(done) != 0)
        return 1;
    for (char command = 0; read(STDIN_FILENO, &command, 1) == 1;) {
        int answer = command == 'f' ? add_worker(argv[0]) : 0;
        for (int i = first_worker; command == 'w' && i < n_workers; i++)
            if (write(orders[i], "w", 1) == 1)
                await_worker();
        if (command == 'e') {
            close(orders[first_worker++]);
            answer = wait(NULL);
        }
        if (command == 's')
            answer = system("true"); /* NOLINT(cert-env33-c): it is the subject. */
        if (command == 'd' && fork() != 0)
            _exit(0);
        dprintf(STDOUT_FILENO, "%d\n", command == 'd' ? getpid() : answer);
    }
    return 0;
}
