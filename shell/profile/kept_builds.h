/* Copies of the programs that were profiled, with their debug files and sources, so that a profile
 * keeps its lines after a rebuild. Each build has a folder in the user's cache, named by its key.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KEPT_PROGRAM "program"
#define KEPT_DEBUG_FILE "debug"
/* For each source file, its path in reports and on disk, each with a zero byte. */
#define KEPT_SOURCE_LIST "sources"

/* Strings that these return are for the caller to free. `build_id` is hexadecimal, or empty. */
char *kept_builds_key(const char *build_id, const char *path, uint64_t size_bytes,
                      uint64_t modified_ns);
/* The name of a source file's copy; or of the sign that it was newer than the program. */
char *kept_builds_source_name(const char *path, bool is_sign);

/* The path of one of a build's files, or NULL if it is not there. */
char *kept_builds_find(const char *key, const char *name);
/* The same, after waiting for a copying that is under way. */
char *kept_builds_await(const char *key, const char *name);

/* Returns a descriptor, which the process that copies the build holds until it is done. -1 if there
 * is nothing to do: the build is kept or being kept, or would not fit. */
int kept_builds_claim(const char *key, uint64_t size_bytes);
/* Copies a file, or with NULL makes an empty one. It removes the builds that were used longest ago
 * to stay within the limit. False if it does not fit, or changes meanwhile. */
bool kept_builds_add(const char *key, const char *name, const char *path);
void kept_builds_finish(const char *key);

/* All of that, for a folder whose one file has these bytes. Any thread may call it. */
void kept_builds_store(const char *key, const char *name, const void *bytes, size_t size_bytes);
