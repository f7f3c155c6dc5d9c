// What `layout` and `findings` advise on. The test passes their advice back in the two macros.
#include <cstdlib>
#include <list>
#include <string>
#include <vector>

#ifndef FIELDS
#define FIELDS     \
    char side;     \
    long id;       \
    char note[52]; \
    int size;      \
    double price;  \
    bool open;     \
    long stamp;    \
    char text[44]; \
    unsigned kind : 3;
#endif
#ifndef RESERVED
#define RESERVED 0
#endif
#define KEPT __attribute__((noinline))
#define USE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

struct Order {
    FIELDS
};
struct Tight {
    long a;
    int b, c;
};

KEPT long sweep(const std::vector<Order> &orders)
{
    long sum = 0;
    for (const Order &order : orders)
        sum += order.side + order.size;
    return sum;
}

KEPT void doubles(int n)
{
    std::vector<long> numbers;
    numbers.reserve(RESERVED);
    for (int i = 0; i < n; i++)
        numbers.push_back(i);
    USE(numbers.data());
}

KEPT void steady(int n)
{
    for (int round = 0; round < 50; round++)
        doubles(n);
}

KEPT void scattered()
{
    for (int round = 0; round < 50; round++)
        doubles(4 << round % 10);
}

KEPT void by_steps(int tenths, int more)
{
    for (int round = 0; round < 20; round++) {
        int *numbers = nullptr;
        for (int n = 8; n <= 800; n = n * tenths / 10 + more) {
            numbers = (int *)realloc(numbers, n * sizeof *numbers);
            USE(numbers);
        }
        free(numbers);
    }
}
KEPT void evenly()
{
    by_steps(10, 8);
    USE(0);
}
KEPT void by_halves()
{
    by_steps(15, 0);
    USE(0);
}

// Rising sizes, but each is another buffer.
KEPT void unrelated()
{
    for (int i = 0; i < 200; i++) {
        void *block = malloc(16 << i % 10);
        USE(block);
        free(block);
    }
}

int main()
{
    std::vector<Order> orders(2000);
    std::list<Order> listed(100);
    std::vector<Tight> tight(10);
    for (int round = 0; round < 20; round++) {
        USE(orders.data());
        USE(sweep(orders));
    }
    USE(&listed);
    USE(tight.data());
    steady(1000);
    scattered();
    evenly();
    by_halves();
    unrelated();
}
