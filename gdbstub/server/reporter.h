/* Runs the host program on the profile and relays what it prints, unseen by the profiled program.
 */
#pragma once

#include "core/valgrind/api.h"

enum reporter_result {
    REPORTER_SUCCEEDED,
    REPORTER_FAILED,
    REPORTER_UNAVAILABLE,
};

enum reporter_result reporter_run(const char *line, UInt (*print)(const HChar *format, ...));
