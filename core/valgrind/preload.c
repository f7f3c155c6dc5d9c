#include "core/valgrind/preload.h"

#include "core/valgrind/api.h"

void preload_drop_if_unloadable(void)
{
    HChar *list = VG_(getenv)("LD_PRELOAD");
    SizeT directory_bytes = VG_(strlen)(VG_(libdir));
    if (!list || !VG_(strpbrk)(VG_(libdir), " :") ||
        VG_(strncmp)(list, VG_(libdir), directory_bytes) != 0)
        return;
    const HChar *colon = VG_(strchr)(list + directory_bytes, ':');
    const HChar *rest = colon ? colon + 1 : "";
    VG_(memmove)(list, rest, VG_(strlen)(rest) + 1);
}
