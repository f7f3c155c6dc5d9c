#include "core/ir/precision.h"

void precision_require_exact(bool is_required)
{
    static unsigned n_requirers;
    static VexRegisterUpdates usual;
    if (!n_requirers)
        usual = VG_(clo_px_file_backed);
    n_requirers = is_required ? n_requirers + 1 : n_requirers - 1;
    VG_(clo_px_file_backed) = n_requirers ? VexRegUpdAllregsAtEachInsn : usual;
}

bool precision_is_raised(void)
{
    return VG_(clo_vex_control).iropt_register_updates_default > VexRegUpdUnwindregsAtMemAccess ||
           VG_(clo_px_file_backed) > VexRegUpdUnwindregsAtMemAccess;
}
