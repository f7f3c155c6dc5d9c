/* The word with which a command selects one function of a report, and none of its namesakes. */
#pragma once

#include "shell/request/report.h"

typedef struct function_words owned_function_words;

struct function_words *function_words_new(const struct profile *profile);
void function_words_free(struct function_words *words);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_function_words, function_words_free)

/* These are for the caller to free, and NULL for what is no function. The second takes a marked
 * name's two parts. */
char *function_words_of(struct function_words *words, uint32_t function);
char *function_words_of_name(struct function_words *words, const char *name, const char *symbol);

/* Its short name, if that selects the same; for the caller to free. */
char *function_words_shorten(const struct report *report, const char *word);
