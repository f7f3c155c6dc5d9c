/* Runs a command, waits for its orphans too, and prints their CPU seconds and largest size in KiB.
 * A child starts with its parent's size as its peak, so that parent must be small. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int n_words, char **words)
{
    if (n_words < 2 || prctl(PR_SET_CHILD_SUBREAPER, 1))
        return 1;
    pid_t command = fork();
    if (command == 0) {
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
        execvp(words[1], words + 1);
        perror(words[1]);
        return 1;
    }
    int status;
    if (command < 0 || waitpid(command, &status, 0) < 0)
        return 1;
    while (wait(NULL) > 0)
        continue;
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    printf("%f %ld\n", seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss);
    return status != 0;
}
