#include "shell/profile/global_variables.h"

#include "shell/profile/binaries.h"
#include "shell/profile/entry_index.h"

static bool find(const struct profile *profile, uint32_t object, uint64_t address,
                 bool is_thread_local, struct global_variable *variable)
{
    struct debug_info *info =
        binaries_debug_info(profile, &(struct code){ .object = object }, &(Dwarf_Addr){ 0 });
    const struct static_variable *found =
        info ? entry_index_variable(info, address, is_thread_local) : NULL;
    if (!found)
        return false;
    Dwarf_Die die = found->die;
    const struct data_type *type = data_type_of(info, &die);
    if (!type || address - found->address >= MAX(type->size_bytes, 1))
        return false;
    *variable = (struct global_variable){ debug_info_name(&die), found->address, type };
    return true;
}

bool global_variable_at(const struct profile *profile, uint32_t object, uint64_t address,
                        struct global_variable *variable)
{
    return find(profile, object, address, false, variable);
}

bool global_variable_of_thread(const struct profile *profile, uint32_t object, uint64_t offset,
                               struct global_variable *variable)
{
    return find(profile, object, offset, true, variable);
}
