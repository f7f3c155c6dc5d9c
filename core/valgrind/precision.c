#include "core/valgrind/precision.h"

static struct {
    unsigned n_requirers;
    unsigned n_stoppers;
    /* As the user's options left them. That for files may be VexRegUpd_INVALID, the lowest. */
    VexRegisterUpdates usual;
    VexRegisterUpdates usual_in_files;
} precision;

static VexRegisterUpdates higher(VexRegisterUpdates a, VexRegisterUpdates b)
{
    return a > b ? a : b;
}

static void apply(void)
{
    VexRegisterUpdates *in_use = &VG_(clo_vex_control).iropt_register_updates_default;
    if (!precision.usual) {
        precision.usual = *in_use;
        precision.usual_in_files = VG_(clo_px_file_backed);
    }
    VexRegisterUpdates least = precision.n_requirers  ? VexRegUpdAllregsAtEachInsn
                               : precision.n_stoppers ? VexRegUpdAllregsAtMemAccess
                                                      : VexRegUpd_INVALID;
    vex_control.iropt_register_updates_default = *in_use = higher(precision.usual, least);
    if (precision.usual_in_files != VexRegUpd_INVALID)
        VG_(clo_px_file_backed) = higher(precision.usual_in_files, least);
}

void precision_require_exact(bool is_required)
{
    precision.n_requirers = is_required ? precision.n_requirers + 1 : precision.n_requirers - 1;
    apply();
}

void precision_allow_any_stop(bool is_allowed)
{
    precision.n_stoppers = is_allowed ? precision.n_stoppers + 1 : precision.n_stoppers - 1;
    apply();
}

bool precision_is_raised(void)
{
    return VG_(clo_vex_control).iropt_register_updates_default > VexRegUpdUnwindregsAtMemAccess ||
           VG_(clo_px_file_backed) > VexRegUpdUnwindregsAtMemAccess;
}
