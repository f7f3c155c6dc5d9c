// Access counts on blocks from the aligned allocators: one large, one very hot.
// Right answer:
//   make_wide (aligned new), 4096 B: 8 B written at offset 0, 2400 B read at offset
//     2048 (300 reads of 8 B); all other offsets untouched.
//   make_hot (aligned_alloc), 64 B: offset 0 written 100000 times (8 B each) and
//     never read; offset 8 written once and read 70000 times.
//   Peak: these 4160 B plus libstdc++'s emergency pool (72704 B with gcc 12).
#include "program.h"
#include <cstdlib>

struct alignas(256) Wide {
    volatile long w[512];
};
Wide *wide;
volatile long *hot;
NI void make_wide()
{
    wide = new Wide;
}
NI void make_hot()
{
    hot = static_cast<long *>(std::aligned_alloc(64, 64));
}
int main()
{
    make_wide();
    make_hot();
    wide->w[0] = 1;
    for (int i = 0; i < 300; i++) {
        long v = wide->w[256];
        asm volatile("" : : "r"(v));
    }
    hot[1] = 1;
    for (int i = 0; i < 100000; i++)
        hot[0] = i;
    for (int i = 0; i < 70000; i++) {
        long v = hot[1];
        asm volatile("" : : "r"(v));
    }
    std::free(const_cast<long *>(hot));
    delete wide;
    return 0;
}
