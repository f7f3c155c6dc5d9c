/* Stages that hand data on, in each of two threads. The argument is the number of rounds. */
#include "program.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    N = 1 << 15
};

struct job {
    int setting;
    int input[N];
    int output[N];
    long n_audits;
    long sum;
};

static int n_rounds;

NI static void load(struct job *job)
{
    for (int i = 0; i < N; i++)
        job->input[i] = i + job->setting;
}

NI static void transform(struct job *job)
{
    for (int i = 0; i < N; i++)
        job->output[i] = 2 * job->input[i];
}

NI static void audit(struct job *job)
{
    job->n_audits++;
}

NI static void *work(void *unused)
{
    struct job *job = calloc(1, sizeof *job); /* @job */
    job->setting = 3;
    for (int round = 0; round < n_rounds; round++) {
        load(job);      /* @load */
        transform(job); /* @transform */
        job->sum += job->output[1];
        audit(job);
    }
    free(job);
    return unused;
}

int main(int argc, char **argv)
{
    n_rounds = argc > 1 ? atoi(argv[1]) : 2;
    pthread_t other;
    pthread_create(&other, NULL, work, NULL);
    work(NULL);
    return pthread_join(other, NULL);
}
