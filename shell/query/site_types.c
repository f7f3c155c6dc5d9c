#include "shell/query/site_types.h"

#include "shell/base/arrays.h"
#include "shell/profile/source.h"

#include <string.h>

const struct data_type *site_type(const struct profile *profile, uint32_t node)
{
    uint32_t site = profile_node(profile, node)->site;
    Dwarf_Addr address = 0;
    struct debug_info *info =
        binaries_debug_info(profile, profile_call_site(profile, site), &address);
    FOR_EACH_ITEM (const struct source_frame, frame, source_call_frames(profile, site))
        if (info && frame->copy && strstr(frame->function, "new_allocator<"))
            return data_type_target(data_type_of(info, frame->copy));
    return NULL;
}
