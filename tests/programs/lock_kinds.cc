// Each kind of lock, held for a known number of calls of work(), by each of THREADS threads.
#include "livegrind.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <pthread.h>
#include <sched.h>
#include <shared_mutex>
#include <thread>
#include <vector>

const int THREADS = 3, ROUNDS = 20;

extern "C" __attribute__((noinline)) void work(int units)
{
    for (volatile int i = 0; i < 2000 * units; i = i + 1)
        ;
}

struct Account {
    long balance;
    std::mutex guard;
};

std::mutex outer, inner, gate, taken, stripes[100];
std::recursive_mutex again;
std::shared_mutex table;
std::condition_variable opened;
pthread_spinlock_t spinner;
std::atomic<bool> own_flag, big_flag;
int n_arrived;

extern "C" __attribute__((noinline)) void own_lock(std::atomic<bool> *flag)
{
    while (flag->exchange(true))
        sched_yield();
}

extern "C" __attribute__((noinline)) void own_unlock(std::atomic<bool> *flag)
{
    *flag = false;
}

extern "C" __attribute__((noinline)) void big_lock()
{
    own_lock(&big_flag);
}

extern "C" __attribute__((noinline)) void big_unlock()
{
    own_unlock(&big_flag);
}

static void round(const std::vector<Account *> &accounts, int number)
{
    {
        std::lock_guard<std::mutex> first(outer); // @outer
        work(1);
        std::lock_guard<std::mutex> second(inner);
        work(2);
    }
    {
        std::lock_guard<std::recursive_mutex> first(again), second(again);
        work(1);
    }
    {
        std::shared_lock<std::shared_mutex> reader(table);
        work(4);
    }
    {
        std::unique_lock<std::shared_mutex> writer(table);
        work(1);
    }
    pthread_spin_lock(&spinner);
    work(1);
    pthread_spin_unlock(&spinner);
    for (Account *account : accounts) {
        std::lock_guard<std::mutex> lock(account->guard);
        work(1);
    }
    for (int i = 0; i < 5; i++) {
        std::lock_guard<std::mutex> lock(stripes[5 * number + i]);
    }
    if (taken.try_lock())
        abort();
    own_lock(&own_flag);
    work(1);
    own_unlock(&own_flag);
    big_lock();
    work(2);
    big_unlock();
    work(5);
}

static void wait_for_all()
{
    std::unique_lock<std::mutex> lock(gate);
    n_arrived++;
    opened.notify_all();
    opened.wait(lock, [] { return n_arrived == THREADS; });
    work(1);
}

int main()
{
    pthread_spin_init(&spinner, 0);
    std::vector<Account *> accounts;
    for (int i = 0; i < 4; i++)
        accounts.push_back(new Account); // @new
    taken.lock();
    std::vector<std::thread> threads;
    for (int i = 0; i < THREADS; i++)
        threads.emplace_back([&] {
            wait_for_all();
            for (int number = 0; number < ROUNDS; number++)
                round(accounts, number);
        });
    for (std::thread &thread : threads)
        thread.join();
    taken.unlock();

    outer.lock();
    work(1);
    LIVEGRIND_MARK("joined");
    work(7);
    outer.unlock();
}
