#include "shell/profile/scan_records.h"

/* The rows of these tables begin with their segment. A save of the open one replaces its rows. */
static void drop_open_segment(const struct record_reader *reader, GArray *table)
{
    guint n_kept = table->len;
    size_t row_bytes = g_array_get_element_size(table);
    while (n_kept && *(const guint *)(const void *)(table->data + (n_kept - 1) * row_bytes) >=
                         profile_now(reader->profile))
        n_kept--;
    g_array_set_size(table, n_kept);
}

static void read_frames(const struct profile *profile, struct cursor *in, GArray *frames)
{
    for (uint64_t n_left = cursor_number(in); n_left && !in->is_bad; n_left--) {
        struct scanned_frame frame = { .thread = cursor_index(in, UINT32_MAX) };
        frame.code = records_code(profile, in);
        records_keep(frames, &frame, in);
    }
}

static bool is_single_root(const struct owner_scan *scan, uint64_t number)
{
    return number < scan->roots->len &&
           g_array_index(scan->roots, struct scanned_root, number).kind != ROOT_SHARED;
}

static void read_roots(const struct profile *profile, struct cursor *in, struct owner_scan *scan)
{
    for (uint64_t n_left = cursor_number(in); n_left && !in->is_bad; n_left--) {
        struct scanned_root root = { .kind = cursor_index(in, N_ROOT_KINDS) };
        bool has_frame = root.kind == ROOT_SLOT || root.kind == ROOT_REGISTER;
        root.number = cursor_index(in, has_frame ? scan->frames->len : UINT32_MAX);
        root.object = cursor_index(in, profile->objects->len);
        root.address = cursor_number(in);
        root.name = cursor_interned(in);
        if (root.kind == ROOT_SHARED &&
            !(is_single_root(scan, root.number) && is_single_root(scan, root.address)))
            cursor_reject(in);
        records_keep(scan->roots, &root, in);
    }
}

static void read_group(struct record_reader *reader, struct cursor *in, struct owner_scan *scan)
{
    struct scanned_group group = { .root = cursor_index(in, scan->roots->len) };
    group.parent = cursor_index(in, scan->groups->len + 1);
    if (group.parent) {
        const struct scanned_group *parent =
            &g_array_index(scan->groups, struct scanned_group, group.parent - 1);
        group.depth = parent->depth + 1;
        if (parent->root != group.root || group.depth == MAX_GROUP_DEPTH)
            cursor_reject(in);
    }
    group.site = records_heap_site(reader, in);
    group.holder = cursor_index(in, reader->profile->nodes->len);
    group.is_direct = cursor_number(in) != 0;
    CURSOR_NUMBERS(in, &group.first_offset, &group.last_offset, &group.bytes, &group.blocks,
                   &group.rest_bytes, &group.rest_blocks);
    records_keep(scan->groups, &group, in);
}

void scan_records_read_owners(struct record_reader *reader, struct cursor *in)
{
    struct owner_scan scan = { profile_now(reader->profile),
                               .frames = g_array_new(FALSE, FALSE, sizeof(struct scanned_frame)),
                               .roots = g_array_new(FALSE, FALSE, sizeof(struct scanned_root)),
                               .groups = g_array_new(FALSE, FALSE, sizeof(struct scanned_group)) };
    CURSOR_NUMBERS(in, &scan.clock, &scan.unreached_bytes, &scan.unreached_blocks);
    read_frames(reader->profile, in, scan.frames);
    read_roots(reader->profile, in, &scan);
    while (cursor_has_more(in))
        read_group(reader, in, &scan);
    drop_open_segment(reader, reader->profile->answers.scans.owners);
    g_array_append_val(reader->profile->answers.scans.owners, scan);
}

static GArray *read_amounts(struct record_reader *reader, struct cursor *in, bool has_blocks)
{
    GArray *amounts = g_array_new(FALSE, FALSE, sizeof(struct site_amount));
    while (cursor_has_more(in)) {
        struct site_amount amount = { .site = records_heap_site(reader, in) };
        amount.bytes = cursor_number(in);
        amount.blocks = has_blocks ? cursor_number(in) : 0;
        records_keep(amounts, &amount, in);
    }
    return amounts;
}

void scan_records_read_duplicates(struct record_reader *reader, struct cursor *in)
{
    struct duplicate_scan scan = { profile_now(reader->profile), cursor_number(in) };
    scan.sites = read_amounts(reader, in, true);
    drop_open_segment(reader, reader->profile->answers.scans.duplicates);
    g_array_append_val(reader->profile->answers.scans.duplicates, scan);
}

void scan_records_read_resident(struct record_reader *reader, struct cursor *in)
{
    GArray *samples = reader->profile->answers.scans.samples;
    drop_open_segment(reader, samples);
    for (enum memory_sample_kind kind = 0; kind < N_SAMPLE_KINDS; kind++) {
        struct memory_sample sample = { profile_now(reader->profile), kind, cursor_number(in) };
        for (size_t part = 0; part < N_MEMORY_PARTS; part++)
            sample.bytes[part] = cursor_number(in);
        struct cursor sites = cursor_bytes(in);
        sample.sites = read_amounts(reader, &sites, false);
        g_array_append_val(samples, sample);
        if (sites.is_bad)
            cursor_reject(in);
    }
}

void scan_records_read_suppressions(struct record_reader *reader, struct cursor *in)
{
    const char *path = cursor_interned(in);
    struct cursor text = cursor_bytes(in);
    g_autoptr(GBytes) copy = g_bytes_new(text.next, (size_t)(text.end - text.next));
    if (!in->is_bad)
        scans_add_suppressions(&reader->profile->answers.scans, path, copy);
}

void scan_records_read_tail_calls(struct record_reader *reader, struct cursor *in)
{
    for (uint32_t site = 0; cursor_has_more(in);) {
        site += cursor_index(in, reader->profile->call_sites->len - site);
        if (!in->is_bad)
            g_hash_table_add(reader->profile->answers.scans.tail_calls, GUINT_TO_POINTER(site));
    }
}
