#include "shell/export/html/texts.h"

#include "shell/profile/shown_names.h"

/* As shell/web/texts.js reads them. None of these digits needs an escape, in JSON or in HTML. */
enum {
    BASE = 31,
    LEADING_ZERO = '=',
    FINAL_ZERO = ']',
    MAX_DIGITS = 13,
};

struct page_texts {
    /* Owns those of `in_order`, and gives their places. */
    GHashTable *places;
    GPtrArray *in_order;
    struct short_names *short_names;
    struct short_names *whole_names;
};

/* Takes the text. */
static uint32_t place_of(struct page_texts *texts, char *text)
{
    void *place = NULL;
    if (g_hash_table_lookup_extended(texts->places, text, NULL, &place)) {
        g_free(text);
        return GPOINTER_TO_UINT(place);
    }
    g_hash_table_insert(texts->places, text, GUINT_TO_POINTER(texts->in_order->len));
    g_ptr_array_add(texts->in_order, text);
    return texts->in_order->len - 1;
}

struct page_texts *page_texts_new(const struct profile *profile)
{
    struct page_texts *texts = g_new(struct page_texts, 1);
    *texts = (struct page_texts){ g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                  g_ptr_array_new(), shown_names_new(profile, true),
                                  shown_names_new(profile, false) };
    place_of(texts, g_strdup(""));
    return texts;
}

static json_t *forms_of(struct page_texts *texts, const char *marked)
{
    int whole = (int)place_of(texts, shown_names_expand(texts->whole_names, marked, 0));
    int usual = (int)place_of(texts, shown_names_expand(texts->short_names, marked, 0));
    int tight = (int)place_of(texts, shown_names_expand(texts->short_names, marked, SHOWN_TIGHT));
    return json_pack("[i i i]", whole, usual, tight);
}

json_t *page_texts_finish(struct page_texts *texts)
{
    guint n_given = texts->in_order->len;
    for (guint i = 0; i < n_given; i++) {
        shown_names_collect(texts->short_names, texts->in_order->pdata[i]);
        shown_names_collect(texts->whole_names, texts->in_order->pdata[i]);
    }
    json_t *list = json_array();
    for (guint i = 0; i < texts->in_order->len; i++) {
        const char *text = texts->in_order->pdata[i];
        json_array_append_new(list, i < n_given && shown_names_are_in(text) ? forms_of(texts, text)
                                                                            : json_string(text));
    }
    short_names_free(texts->short_names);
    short_names_free(texts->whole_names);
    g_ptr_array_unref(texts->in_order);
    g_hash_table_unref(texts->places);
    g_free(texts);
    return list;
}

uint32_t page_text_place(struct page_texts *texts, const char *text)
{
    return text ? place_of(texts, g_utf8_make_valid(text, -1)) : 0;
}

json_t *page_text(struct page_texts *texts, const char *text)
{
    return json_integer(page_text_place(texts, text));
}

void page_pack(GString *list, const uint64_t *numbers, size_t n_numbers)
{
    for (size_t i = 0; i < n_numbers; i++) {
        char digits[MAX_DIGITS];
        size_t n_digits = 0;
        for (uint64_t rest = numbers[i] / BASE; rest; rest /= BASE)
            digits[n_digits++] = (char)(LEADING_ZERO + rest % BASE);
        while (n_digits)
            g_string_append_c(list, digits[--n_digits]);
        g_string_append_c(list, (char)(FINAL_ZERO + numbers[i] % BASE));
    }
}

json_t *page_packed(struct page_texts *texts, GString *list)
{
    return json_integer(place_of(texts, g_string_free(list, FALSE)));
}
