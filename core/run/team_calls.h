/* The service that follows OpenMP's teams; see teams.h. */
#pragma once

#include "core/module.h"

extern const struct module teams_module;
