/* The analyses that --with and `enable` switch: the one list for the tool's modules, for help and
 * for completion. A row has the module's name, the module, and what it does. */
#pragma once

/* clang-format off */
#define ANALYSES(ROW) \
    ROW("accesses", accesses_analysis, "counts reads and writes") \
    ROW("resident", resident_analysis, "samples the memory that is in use") \
    ROW("leaks", leaks_analysis, "scans at exit") \
    ROW("retained", retained_analysis, "finds the heap's owners at marks and at exit") \
    ROW("deps", deps_analysis, "finds data dependences") \
    ROW("regions", regions_analysis, "follows OpenMP's parallel regions") \
    ROW("branches", branches_analysis, "simulates the CPU's prediction of them") \
    ROW("cache", cache_analysis, "simulates the CPU's caches") \
    ROW("jumps", jumps_analysis, "counts jumps") \
    ROW("syscalls", syscalls_analysis, "counts system calls") \
    ROW("sharing", sharing_analysis, "finds cache lines that threads share") \
    ROW("locks", locks_analysis, "measures for how long locks are held") \
    ROW("stacks", stack_depth_analysis, "measures each thread's stack")
/* clang-format on */

#define ANALYSIS_NAME(name, module, summary) " " name
/* One string, with a space before each. */
#define ANALYSIS_NAMES ANALYSES(ANALYSIS_NAME)
