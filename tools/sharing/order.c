#include "tools/sharing/order.h"

#include "core/base/platform.h"
#include "core/record/notes.h"

enum {
    /* From this many on, a new thread takes the strand of any that has ended. */
    USUAL_STRANDS = 256
};

/* What was released under a key. */
struct message {
    struct message *next;
    UWord key;
    uint32_t clock[];
};

static struct {
    void (*close)(struct strand *strand);
    struct strand **strands;
    uint32_t n_strands;
    uint32_t next_taken;
    struct strand *running;
    struct message *messages;
    /* Goes up with any change of a clock. */
    uint64_t generation;
} order;

static size_t most_strands(void)
{
    return VG_N_THREADS + USUAL_STRANDS;
}

void order_init(void (*close)(struct strand *strand))
{
    order.close = close;
    order.strands = platform_alloc("sharing.strands", most_strands() * sizeof(struct strand *));
}

static void forget_message(struct message **link)
{
    struct message *message = *link;
    *link = message->next;
    platform_free(message);
}

void order_clear(void)
{
    while (order.n_strands) {
        struct strand *strand = order.strands[--order.n_strands];
        platform_free(strand->clock);
        platform_free(strand);
    }
    while (order.messages)
        forget_message(&order.messages);
    platform_free(order.strands);
    order.strands = NULL;
    order.running = NULL;
}

uint32_t order_count_strands(void)
{
    return order.n_strands;
}

struct strand *order_strand(uint32_t index)
{
    return order.strands[index];
}

#define FOR_EACH_STRAND(each)                                       \
    for (struct strand **each##_at = order.strands, *(each) = NULL; \
         each##_at < order.strands + order.n_strands && ((each) = *each##_at); each##_at++)

static void learn(uint32_t *clock, const uint32_t *from)
{
    for (uint32_t i = 0; i < order.n_strands; i++)
        clock[i] = from[i] > clock[i] ? from[i] : clock[i];
}

static bool is_behind(const struct strand *ended, const struct strand *strand)
{
    return !ended->is_running && strand->clock[ended->index] >= strand_epoch(ended);
}

static void begin_epoch(struct strand *strand)
{
    order.generation++;
    strand->clock[strand->index]++;
    strand->is_alone = true;
    FOR_EACH_STRAND (other)
        if (other != strand && !is_behind(other, strand)) {
            strand->is_alone = false;
            return;
        }
}

/* The ones that ended longest ago, roughly. NULL if all run. */
static struct strand *take_ended(void)
{
    for (uint32_t n_tried = 0; n_tried < order.n_strands; n_tried++) {
        struct strand *strand = order.strands[order.next_taken++ % order.n_strands];
        if (strand->is_running)
            continue;
        notes_add("More than %d threads could have run at once, since they were not joined "
                  "first. `sharing` did not compare each of them with all the others.",
                  USUAL_STRANDS);
        return strand;
    }
    return NULL;
}

static struct strand *free_strand(const struct strand *parent)
{
    FOR_EACH_STRAND (each)
        if (parent && is_behind(each, parent))
            return each;
    struct strand *strand = order.n_strands >= USUAL_STRANDS ? take_ended() : NULL;
    if (strand)
        return strand;
    strand = platform_alloc("sharing.strand", sizeof *strand);
    strand->clock = platform_alloc("sharing.clock", most_strands() * sizeof *strand->clock);
    strand->index = order.n_strands;
    return order.strands[order.n_strands++] = strand;
}

struct strand *order_start(uint32_t thread, struct strand *parent)
{
    if (parent)
        order.close(parent);
    struct strand *strand = free_strand(parent);
    *strand = (struct strand){ strand->index, thread, strand->clock, .is_running = true };
    strand->next_running = order.running;
    order.running = strand;
    if (parent) {
        learn(strand->clock, parent->clock);
        parent->last_child = strand;
        begin_epoch(parent);
    }
    begin_epoch(strand);
    FOR_EACH_STRAND (other)
        other->is_alone &= other == strand;
    return strand;
}

void order_end(struct strand *strand)
{
    order.close(strand);
    order.generation++;
    struct strand **link = &order.running;
    while (*link != strand)
        link = &(*link)->next_running;
    *link = strand->next_running;
    strand->is_running = false;
    strand->barrier = 0;
}

void order_name_last_child(struct strand *parent, UWord handle)
{
    FOR_EACH_STRAND (each)
        if (each->handle == handle)
            each->handle = 0;
    if (parent->last_child)
        parent->last_child->handle = handle;
    parent->last_child = NULL;
}

void order_await(struct strand *strand, UWord handle)
{
    order.close(strand);
    order.generation++;
    strand->awaited = NULL;
    FOR_EACH_STRAND (each)
        if (handle && each->handle == handle && !each->is_joined)
            strand->awaited = each;
}

void order_join(struct strand *strand, UWord handle)
{
    strand->awaited = NULL;
    order.close(strand);
    bool is_known = false;
    FOR_EACH_STRAND (each)
        is_known |= each->handle == handle;
    /* Else its start was not seen, and it is any that has ended without a name. */
    FOR_EACH_STRAND (each) {
        if (each->is_running || each->is_joined || each->handle != (is_known ? handle : 0))
            continue;
        learn(strand->clock, each->clock);
        each->is_joined = true;
    }
    begin_epoch(strand);
}

/* All have arrived when the first leaves. Their epochs end only now, since a runtime may give them
 * tasks while they wait. */
static void open_barrier(struct strand *first, UWord key)
{
    FOR_EACH_STRAND (each)
        if (each->barrier == key)
            order.close(each);
    FOR_EACH_STRAND (each)
        if (each->barrier == key)
            learn(first->clock, each->clock);
    FOR_EACH_STRAND (each)
        if (each->barrier == key)
            learn(each->clock, first->clock);
    FOR_EACH_STRAND (each) {
        if (each->barrier == key) {
            each->barrier = 0;
            begin_epoch(each);
        }
    }
}

static struct message **link_to(UWord key)
{
    struct message **link = &order.messages;
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    return link;
}

static void release(struct strand *strand, UWord key)
{
    struct message **link = link_to(key);
    if (!*link) {
        *link =
            platform_alloc("sharing.message", sizeof **link + most_strands() * sizeof(uint32_t));
        (*link)->key = key;
    }
    order.close(strand);
    learn((*link)->clock, strand->clock);
    begin_epoch(strand);
}

void order_meet(struct strand *strand, enum meeting what, UWord key)
{
    if (what == MEETING_ARRIVE) {
        strand->barrier = key;
    } else if (what == MEETING_LEAVE) {
        if (strand->barrier == key)
            open_barrier(strand, key);
    } else if (what == MEETING_RELEASE) {
        release(strand, key);
    } else if (*link_to(key) && what == MEETING_FORGET) {
        forget_message(link_to(key));
    } else if (*link_to(key)) {
        order.close(strand);
        learn(strand->clock, (*link_to(key))->clock);
        begin_epoch(strand);
    }
}

/* The last epoch of `strand` that lies before whatever `other` does next. */
static uint32_t known_to(const struct strand *other, const struct strand *strand)
{
    uint32_t known = other->clock[strand->index];
    uint32_t awaited = other->awaited ? other->awaited->clock[strand->index] : 0;
    return known > awaited ? known : awaited;
}

bool order_is_past(struct strand *strand, uint32_t epoch)
{
    if (strand->last_past_generation != order.generation) {
        strand->last_past_generation = order.generation;
        strand->last_past = strand_epoch(strand) - strand->is_running;
        for (const struct strand *other = order.running; other; other = other->next_running)
            if (known_to(other, strand) < strand->last_past)
                strand->last_past = known_to(other, strand);
    }
    return epoch <= strand->last_past;
}

bool order_tells_apart(const struct strand *strand, uint32_t earlier, uint32_t later)
{
    FOR_EACH_STRAND (other)
        if (!other->is_joined && other->clock[strand->index] - earlier < later - earlier)
            return true;
    for (const struct message *message = order.messages; message; message = message->next)
        if (message->clock[strand->index] - earlier < later - earlier)
            return true;
    return false;
}
