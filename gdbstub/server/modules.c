/* Every service and analysis. Of two that watch one function, the earlier hears of its call first,
 * so those that choose the lane come before those that count in it. */
#include "core/base/analyses.h"
#include "core/code/wanted_names.h"
#include "core/compat/idle_options.h"
#include "core/compat/other_options.h"
#include "core/compat/out_files.h"
#include "core/compat/triggers.h"
#include "core/copy/copier.h"
#include "core/copy/wide_vectors.h"
#include "core/heap/heap_module.h"
#include "core/heap/mappings.h"
#include "core/heap/pools.h"
#include "core/ir/watching.h"
#include "core/limits/file_size.h"
#include "core/limits/shortage.h"
#include "core/module.h"
#include "core/run/collection.h"
#include "core/run/team_calls.h"
#include "gdbstub/server/following.h"
#include "gdbstub/server/stops.h"
#include "tools/events/events.h"
#include "tools/events/requests.h"

#define DECLARE(name, analysis, summary) extern const struct module analysis;
#define ADDRESS(name, analysis, summary) &(analysis),
ANALYSES(DECLARE)

const struct module *const modules[] = {
    &shortage_module,
    &file_size_module,
    &triggers_module,
    &collection_module,
    &events_analysis,
    &requests_analysis,
    &heap_module,
    &mappings_module,
    &pools_module,
    &teams_module,
    /* clang-format off */
    ANALYSES(ADDRESS)
    &stops_module,
    /* clang-format on */
    &watching_module,
#if HAS_COPYING_ENGINE
    &copier_module,
    &wide_vectors_module,
#endif
    &following_module,
    &out_files_module,
    &other_options_module,
    &idle_options_module,
    &wanted_names_module,
    NULL,
};
_Static_assert(N_ITEMS(modules) - 1 <= MAX_MODULES, "raise MAX_MODULES in core/module.h");
