// Leaks whose stacks differ between Memcheck and livegrind, each with a size of its own.
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <vector>

#define APART __attribute__((noipa))
static void *volatile sink;

namespace shop
{
APART void by_new(int)
{
    sink = new char[11];
}
APART void by_vector()
{
    sink = new std::vector<char>(1300);
}
} // namespace shop
static inline __attribute__((always_inline)) void inlined()
{
    sink = malloc(17);
}
APART void *jumper(size_t size)
{
    return malloc(size);
}
APART void by_jump()
{
    sink = jumper(19);
}
APART void by_inlined()
{
    inlined();
}
APART void by_realloc(void *old)
{
    sink = realloc(old, 23);
}
APART void by_alignment()
{
    sink = aligned_alloc(64, 128);
}
APART void by_strdup(const char *text)
{
    sink = strdup(text);
}
APART void pong(int depth);
APART void ping(int depth)
{
    depth ? pong(depth) : (void)(sink = malloc(31));
    sink = nullptr;
}
APART void pong(int depth)
{
    ping(depth - 1);
    sink = nullptr;
}
APART void wipe()
{
    volatile char stack[8192] = { 0 };
    free(jumper(stack[1] + 8));
}

struct Left {
    virtual ~Left() = default;
    long left;
};
struct Right {
    virtual ~Right() = default;
    long right;
};
struct Both : Left, Right {
};
Right *kept;

int main(int n_words, char **)
{
    pthread_t thread;
    pthread_create(
        &thread, nullptr, [](void *none) { return none; }, nullptr);
    pthread_join(thread, nullptr);
    kept = new Both;
    if (n_words == 1) {
        shop::by_new(1);
        shop::by_vector();
        by_jump();
        by_inlined();
        by_realloc(nullptr);
        by_alignment();
        by_strdup("twenty-eight letters of text");
        ping(3);
    }
    wipe();
    return 5;
}
