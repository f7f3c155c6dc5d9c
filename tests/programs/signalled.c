/* Says when each signal has ended its wait, which SA_RESTART does not restart. */
#include <signal.h>
#include <sys/epoll.h>
#include <unistd.h>

static void ignore(int number)
{
    (void)number;
}

int main(void)
{
    int poller = epoll_create1(0);
    struct epoll_event event;
    sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = ignore, .sa_flags = SA_RESTART }, NULL);
    while (write(1, "\n", 1) == 1)
        epoll_wait(poller, &event, 1, -1);
    return 0;
}
