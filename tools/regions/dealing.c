#include "tools/regions/dealing.h"

static void add_to_earlier(struct jobs *jobs, uint64_t amount, uint64_t size)
{
    jobs->sum += amount;
    jobs->largest = size > jobs->largest ? size : jobs->largest;
}

void jobs_add(struct jobs *jobs, uint64_t job, uint64_t amount, uint64_t size)
{
    for (; jobs->end <= job; jobs->end++) {
        uint64_t *place = &jobs->kept[jobs->end % N_KEPT_JOBS];
        if (jobs->end - jobs->first == N_KEPT_JOBS) {
            add_to_earlier(jobs, *place, *place);
            jobs->first++;
        }
        *place = 0;
    }
    if (job >= jobs->first)
        jobs->kept[job % N_KEPT_JOBS] += amount;
    else
        add_to_earlier(jobs, amount, size);
}

static uint64_t *least_of(uint64_t *loads, uint32_t n_threads)
{
    uint64_t *least = loads;
    for (uint32_t i = 1; i < n_threads; i++)
        least = loads[i] < *least ? &loads[i] : least;
    return least;
}

/* Raises the lowest loads to one level, as many small jobs would. */
static void pour(uint64_t amount, uint64_t *loads, uint32_t n_threads)
{
    while (amount) {
        uint64_t level = *least_of(loads, n_threads);
        uint64_t next_level = UINT64_MAX;
        uint32_t n_lowest = 0;
        for (uint32_t i = 0; i < n_threads; i++) {
            n_lowest += loads[i] == level;
            next_level = loads[i] > level && loads[i] < next_level ? loads[i] : next_level;
        }
        uint64_t share = n_lowest && amount > n_lowest ? amount / n_lowest : 1;
        share = share < next_level - level ? share : next_level - level;
        for (uint32_t i = 0; i < n_threads && amount; i++) {
            if (loads[i] == level) {
                loads[i] += share;
                amount -= share;
            }
        }
    }
}

void jobs_deal(struct jobs *jobs, uint64_t *loads, uint32_t n_threads)
{
    if (jobs->sum) {
        uint64_t largest = jobs->largest < jobs->sum ? jobs->largest : jobs->sum;
        *least_of(loads, n_threads) += largest;
        pour(jobs->sum - largest, loads, n_threads);
    }
    for (; jobs->first < jobs->end; jobs->first++)
        *least_of(loads, n_threads) += jobs->kept[jobs->first % N_KEPT_JOBS];
    jobs->sum = jobs->largest = 0;
}
