/* What teams.h knows of a program's code: which functions are bodies, and how loops are shared. */
#pragma once

#include "core/code/code_map.h"

/* An enum parallel_call. */
uint8_t team_code_role(const struct function *function);
/* The function at an address that the runtime was given, or NULL. It is a body from now on, for the
 * module in `slot`, whatever its name. */
const struct function *team_code_add_body(Addr address, unsigned slot);

/* `kind` is that of omp_set_schedule. */
void team_code_set_schedule(UWord kind);
/* Whether schedule(runtime) is static. The runtimes differ in their defaults. */
bool team_code_is_static_at_runtime(bool by_default);
/* `schedule` is as libomp is told it. */
bool team_code_is_static(UWord schedule);
