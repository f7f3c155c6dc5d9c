/* --callgrind-out-file and its like: exports that are made when a process ends. */
#pragma once

#include "core/analysis.h"

extern const struct analysis peer_files_analysis;

/* Calls `run` with the command line of each, for the running process. */
void peer_files_export(void (*run)(const char *line));
