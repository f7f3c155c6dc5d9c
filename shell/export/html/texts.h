/* The page's pool of texts. Its views have many in common, so each is there once, and the data
 * refers to it by its place. Long lists of numbers are texts too, which a browser reads far sooner
 * than arrays. */
#pragma once

#include "shell/base/json_values.h"
#include "shell/profile/profile.h"

struct page_texts *page_texts_new(const struct profile *profile);
/* Gives marked names their forms, frees the pool, and returns it as an array. */
json_t *page_texts_finish(struct page_texts *texts);

/* Any bytes, with or without marked names. NULL and the empty text have place 0. */
uint32_t page_text_place(struct page_texts *texts, const char *text);
json_t *page_text(struct page_texts *texts, const char *text);

/* Appends to a list, which starts as an empty string. */
void page_pack(GString *list, const uint64_t *numbers, size_t n_numbers);
#define PAGE_PACK(list, ...) \
    page_pack(list, (uint64_t[]){ __VA_ARGS__ }, G_N_ELEMENTS(((uint64_t[]){ __VA_ARGS__ })))
/* The list's place. It frees the list. */
json_t *page_packed(struct page_texts *texts, GString *list);
