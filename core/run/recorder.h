/* Gathers what every module has counted, and keeps the profile file up to date.
 * Counts must be settled (core/run/scheduler.h) before any save. Errors are errnos; a seal that
 * fails is kept in memory and goes out with the next save. */
#pragma once

#include "core/record/segment.h"
#include "core/valgrind/system.h"

/* `save_process` adds to each save what no module does. */
void recorder_init(void (*save_process)(struct segment *out));
/* Starts this image's file. After a failure the recorder has no file, and saves fail. */
int recorder_open(const char *pattern, uint64_t run, enum process_origin origin);
/* In a forked child: drops the parent's counts and leaves its file alone. */
void recorder_leave_parent(void);
/* Removes a file in which nothing was sealed since it was opened. */
void recorder_remove(void);

int recorder_checkpoint(void);
int recorder_seal_mark(const char *name);
/* With the fields of RECORD_CALL_BOUND. */
void recorder_seal_call(const uint64_t *fields, size_t n_fields);
/* `detail` is the program of an exec. If the file cannot take the end, the profile moves to the
 * temporary directory. Says on the log what went wrong. */
void recorder_seal_end(enum process_end end, int status, const char *detail);

/* -1 if there is no file. */
int recorder_fd(void);
const char *recorder_path(void);
