// Every operator new and delete counts once, though it calls malloc. Placement new is none.
#include "program.h"

#include <cstdint>
#include <new>

void *volatile kept[8];
volatile std::size_t too_much = PTRDIFF_MAX;
const std::align_val_t wide{ 64 };

namespace shop
{
template <typename Size> NI void stock(Size size)
{
    kept[0] = operator new(size);
    kept[1] = operator new[](size);
    kept[2] = operator new(size, std::nothrow);
    kept[3] = operator new[](size, std::nothrow);
    kept[4] = operator new(size, wide);
    kept[5] = operator new[](size, wide);
    kept[6] = operator new(size, wide, std::nothrow);
    kept[7] = operator new[](size, wide, std::nothrow);
    kept[0] = new (kept[0]) int;
}

NI void clear(int size)
{
    operator delete(kept[0], size);
    operator delete[](kept[1]);
    operator delete(kept[2], std::nothrow);
    operator delete[](kept[3], size);
    operator delete(kept[4], size, wide);
    operator delete[](kept[5], wide);
    operator delete(kept[6], wide, std::nothrow);
    operator delete[](kept[7], size, wide);
}

NI void overreach()
{
    kept[0] = operator new(too_much);
}
} // namespace shop

int main()
{
    try {
        shop::overreach();
    } catch (const std::bad_alloc &) {
        shop::stock(1000);
    }
    shop::clear(1000);
    return 0;
}
