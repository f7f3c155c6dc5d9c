/* Names and numbers as they appear in JSON. */
#pragma once

#include <jansson.h>
#include <stdint.h>

/* These take any bytes as text; NULL, an empty string and line 0 become null. */
json_t *json_text(const char *text);
json_t *json_line(int line);
json_t *json_count(uint64_t count);
json_t *json_address(uint64_t address);
