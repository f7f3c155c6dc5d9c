// Loops whose dependences an optimiser turns into counters, or drops; and their harmless likes.
#include "folded_away.h"

#include <cstring>
#include <initializer_list>

#define CASE __attribute__((noinline)) void

int in[208], out[416], n_tickets;
thread_local int own;
volatile int sink = 200;

CASE fill(int n)
{
    for (int i = 0; i < n; i++)
        in[i] = i * 37 % 101;
}

CASE by_a_method(int n)
{
    Counter counter;
    for (int i = 0; i < n; i++) // carries
        out[i] = counter.next();
}

CASE by_reference(int n)
{
    int count = 0;
    for (int i = 0; i < n; i++) // carries
        out[i] = bump(count);
}

CASE by_a_pointer(int n)
{
    int count = 0;
    int *place = &count;
    for (int i = 0; i < n; i++) // carries
        out[i] = bump_at(place);
}

CASE in_a_field(int n)
{
    Counter counter;
    for (int i = 0; i < n; i++) // carries
        out[i] = bump_at(&counter.count);
}

CASE as_scratch(int n)
{
    int scratch = 0;
    for (int i = 0; i < n; i++) { // carries
        set_to(scratch, in[i]);
        out[i] = scratch * 2;
    }
}

CASE in_a_header(int n)
{
    for (int i = 0; i < n; i++) // carries
        out[i] = take_ticket();
}

CASE in_a_lambda(int n)
{
    auto next = [count = 0]() mutable { return count++; };
    for (int i = 0; i < n; i++) // carries
        out[i] = next();
}

CASE in_a_static(int n)
{
    for (int i = 0; i < n; i++) { // carries
        static int count;
        out[i] = count++;
    }
}

CASE in_each_thread(int n)
{
    for (int i = 0; i < n; i++) { // carries
        own = in[i] * 2;
        out[i] = own + 1;
    }
}

CASE by_a_copy(int n)
{
    for (int i = 0; i < n; i++) // carries
        std::memcpy(&out[i + 1], &out[i], sizeof *out);
}

CASE by_an_offset(int n)
{
    int *ahead = out + 1;
    for (int i = 0; i < n; i++) // carries
        ahead[i] = out[i] + 1;
}

CASE by_arithmetic(int n)
{
    for (int i = 0; i < n; i++) // carries
        *(out + i + 1) = *(out + i) + 1;
}

CASE by_a_moving_pointer(int n)
{
    for (int i = 0; i < n; i++) { // carries
        int *pair = &out[i];
        pair[1] = pair[0] + 1;
    }
}

CASE by_halves(int n)
{
    for (int i = 0; i < n; i++) // carries
        out[i / 2] = in[i];
}

CASE by_a_halved_index(int n)
{
    for (int i = 0; i < n; i++) { // carries
        int half = i >> 1;
        out[half] = in[i];
    }
}

CASE in_an_array(int n)
{
    int pair[2];
    for (int i = 0; i < n; i++) { // carries
        std::memcpy(pair, &in[i], sizeof pair);
        out[i] = pair[0] ^ pair[1];
    }
}

CASE with_a_constant_method(int n)
{
    Counter counter;
    counter.count = n;
    for (int i = 0; i < n; i++) // needs
        out[i] = counter.peek() + in[i];
}

CASE in_pairs(int n)
{
    for (int i = 0; i < n; i++) { // needs
        out[2 * i] = in[i];
        out[2 * i + 1] = -in[i];
    }
}

CASE in_pairs_by_a_pointer(int n)
{
    for (int i = 0; i < n; i++) { // needs
        int *pair = out + 2 * i;
        pair[1] = pair[0] + in[i];
    }
}

CASE with_any(int n)
{
    int any = 0;
    for (int i = 0; i < n; i++) // needs reduction(||:any)
        any = any || in[i] == 99;
    sink = any;
}

CASE with_all(int n)
{
    bool all = true;
    for (int i = 0; i < n; i++) // needs reduction(&&:all)
        all = all && in[i] != 99;
    sink = all;
}

CASE with_a_flag(int n)
{
    bool has_changed = false;
    for (int i = 0; i < n; i++) { // needs reduction(||:has_changed)
        if (in[i] % 9 == 0) {
            out[i] = 1;
            has_changed = true;
        }
    }
    sink = has_changed;
}

int main()
{
    const int n = sink;
    for (auto run : { fill,          by_a_method,
                      by_reference,  by_a_pointer,
                      in_a_field,    as_scratch,
                      in_a_header,   in_a_lambda,
                      in_a_static,   in_each_thread,
                      by_a_copy,     by_an_offset,
                      by_arithmetic, by_a_moving_pointer,
                      by_halves,     by_a_halved_index,
                      in_an_array,   with_a_constant_method,
                      in_pairs,      in_pairs_by_a_pointer,
                      with_any,      with_all,
                      with_a_flag })
        run(n);
}
