#include "tools/locks/lock_table.h"

enum {
    /* A home with more is an array of locks, and the rest of them are one class. */
    MAX_HOME_CLASSES = 64,
    FIRST_ADDRESS = 1 << 16,
};

struct lock_class {
    struct table_link link;
    struct home home;
    Word offset;
    enum lock_kind kind;
    /* The most that one of its locks was held in this segment. */
    uint64_t most_held;
};

bool lock_table_is_starved;

static struct {
    struct pool locks;
    struct pool classes;
    struct pool uses;
    struct table by_subject;
    struct table by_home;
    struct table by_cell;
    uint32_t segment;
} known = {
    .locks = { "locks.lock", sizeof(struct lock) },
    .classes = { "locks.class", sizeof(struct lock_class) },
    .uses = { "locks.use", sizeof(struct lock_use) },
};

static size_t lock_hash(const void *item)
{
    return hash_pair(((const struct lock *)item)->subject, 0);
}

static size_t home_hash(const struct home *home)
{
    return hash_pair(home->base, home->number);
}

static size_t class_hash(const void *item)
{
    return home_hash(&((const struct lock_class *)item)->home);
}

static size_t use_hash(const void *item)
{
    const struct lock_use *use = item;
    return hash_pair((Addr)use->class, (Addr)use->cell);
}

static struct lock_class *class_of(const struct home *home, Word offset, enum lock_kind kind)
{
    struct lock_class *highest = NULL;
    unsigned n_classes = 0;
    TABLE_FOR_MATCHES (struct lock_class, each, &known.by_home, home_hash(home)) {
        if (!home_equals(&each->home, home) || each->kind != kind)
            continue;
        if (each->offset == offset)
            return each;
        highest = highest && highest->offset > each->offset ? highest : each;
        n_classes++;
    }
    if (n_classes == MAX_HOME_CLASSES)
        return highest;
    struct lock_class *added = pool_add(&known.classes);
    *added = (struct lock_class){ { NULL }, *home, offset, kind };
    table_add(&known.by_home, added);
    return added;
}

/* It is a new lock, even if an earlier one had its address. */
static void settle(struct lock *lock)
{
    lock->residence = lock->function ? (struct residence){ { HOME_FUNCTION, lock->function->id } }
                                     : homes_find(lock->subject);
    lock->class =
        class_of(&lock->residence.home, (Word)(lock->subject - lock->residence.start), lock->kind);
    lock->last_use = NULL;
    lock->is_counted = false;
    lock->n_held = 0;
}

struct lock *lock_table_find(UWord subject, enum lock_kind kind, const struct function *function)
{
    if (RARELY_TRUE(!known.by_subject.buckets)) {
        table_init(&known.by_subject, lock_hash);
        table_init(&known.by_home, class_hash);
        table_init(&known.by_cell, use_hash);
    }
    function = subject < FIRST_ADDRESS ? function : NULL;
    TABLE_FOR_MATCHES (struct lock, each, &known.by_subject, hash_pair(subject, 0)) {
        if (each->subject != subject || each->kind != kind || each->function != function)
            continue;
        if (RARELY_TRUE(!homes_still_stands(&each->residence)))
            settle(each);
        return each;
    }
    if (known.locks.n_items % POOL_CHUNK_ITEMS == 0 &&
        !platform_has_room(POOL_CHUNK_ITEMS * sizeof(struct lock))) {
        lock_table_is_starved = true;
        return NULL;
    }
    struct lock *added = pool_add(&known.locks);
    *added = (struct lock){ { NULL }, subject, kind, function };
    settle(added);
    table_add(&known.by_subject, added);
    return added;
}

static struct lock_use *find_use(struct lock_class *class, const struct cell *cell)
{
    struct lock_use wanted = { { NULL }, class, cell };
    TABLE_FOR_MATCHES (struct lock_use, each, &known.by_cell, use_hash(&wanted))
        if (each->class == class && each->cell == cell)
            return each;
    struct lock_use *added = pool_add(&known.uses);
    *added = wanted;
    table_add(&known.by_cell, added);
    return added;
}

struct lock_use *lock_table_use(struct lock *lock, const struct cell *cell)
{
    if (!lock->last_use || lock->last_use->cell != cell)
        lock->last_use = find_use(lock->class, cell);
    return lock->last_use;
}

void lock_table_add_held(struct lock *lock, struct lock_use *use, uint64_t n_instructions,
                         bool is_shared)
{
    use->figures[LOCK_HELD] += n_instructions;
    if (is_shared) {
        use->figures[LOCK_HELD_SHARED] += n_instructions;
        return;
    }
    lock->n_held = (lock->segment == known.segment ? lock->n_held : 0) + n_instructions;
    lock->segment = known.segment;
    if (lock->n_held > use->class->most_held) {
        use->figures[LOCK_HELD_MOST] += lock->n_held - use->class->most_held;
        use->class->most_held = lock->n_held;
    }
}

static void save_use(struct encoder *record, const struct lock_use *use)
{
    uint64_t any = 0;
    for (enum lock_figure figure = 0; figure < N_LOCK_FIGURES; figure++)
        any |= use->figures[figure];
    if (!any)
        return;
    homes_encode(record, &use->class->home, use->class->offset);
    encode_number(record, use->class->kind);
    encode_number(record, use->cell->node);
    encode_number(record, use->cell->lane);
    for (enum lock_figure figure = 0; figure < N_LOCK_FIGURES; figure++)
        encode_number(record, use->figures[figure]);
}

void lock_table_save(struct segment *out)
{
    if (!known.uses.n_items)
        return;
    struct encoder *record = segment_begin_record(out, RECORD_LOCKS);
    for (uint32_t i = 0; i < known.uses.n_items; i++) {
        struct lock_use *use = pool_at(&known.uses, i);
        save_use(record, use);
        if (out->is_sealing) {
            VG_(memset)(use->figures, 0, sizeof use->figures);
            use->class->most_held = 0;
        }
    }
    segment_end_record(out);
    known.segment += out->is_sealing;
}
