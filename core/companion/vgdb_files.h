/* Stands in for the system calls with which Valgrind's gdbserver reaches vgdb. */
#pragma once

#include "core/base/platform.h"

/* vgdb has made the process call the gdbserver, at any instruction. The next SIGSTOP ends that. */
extern bool vgdb_files_call_is_forced;
