/* Allocates a dump's memory from an arena, and interns its strings, places and stacks in one hash table. */
#include "watchdog/process_dump.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdalign.h>
#include <sys/mman.h>

enum {
    SIZE = 64 << 20,
    TAKING_LIMIT = 48 << 20, /* about 100,000 fibers */
    MARGIN = 2 << 20,        /* more than the deepest fiber needs */
};

typedef struct lum_record {
    struct lum_record *next;
    uint32_t kind;
    uint32_t key_size;
    alignas(uint64_t) char bytes[];
} lum_record;

lum_dump *lum_dump_create(void)
{
    return lum_map_pages(SIZE, "the watchdog's reports");
}

void lum_dump_destroy(lum_dump *dump)
{
    if (dump)
        munmap(dump, SIZE);
}

/* The kernel refuses the advice in a process that has locked its memory. */
void lum_dump_clear(lum_dump *dump)
{
    const size_t size = sizeof *dump + dump->used;
    if (madvise(dump, size, MADV_DONTNEED) != 0)
        memset(dump, 0, size);
}

bool lum_dump_may_grow(lum_dump *dump, lum_time deadline)
{
    const bool allowed = dump->used < TAKING_LIMIT && lum_clock_now() < deadline;
    dump->incomplete |= !allowed;
    return allowed;
}

bool lum_dump_has_room(const lum_dump *dump)
{
    return sizeof *dump + dump->used < SIZE - MARGIN;
}

void *lum_dump_allocate(lum_dump *dump, size_t size)
{
    void *memory = (char *)(dump + 1) + dump->used;
    dump->used += lum_align_up(size, alignof(uint64_t));
    return memory;
}

static size_t bucket_of(const unsigned char *key, size_t size)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = (hash + key[i] + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (size_t)(hash >> 40) % LUM_DUMP_BUCKETS;
}

void *lum_dump_intern(lum_dump *dump, lum_record_kind kind, const void *key, size_t key_size, size_t size)
{
    lum_record **bucket = &dump->buckets[bucket_of(key, key_size)];
    for (lum_record *record = *bucket; record; record = record->next)
        if (record->kind == kind && record->key_size == key_size && memcmp(record->bytes, key, key_size) == 0)
            return record->bytes;
    lum_record *record = lum_dump_allocate(dump, sizeof *record + size);
    *record = (lum_record){ .next = *bucket, .kind = kind, .key_size = (uint32_t)key_size };
    *bucket = record;
    return memcpy(record->bytes, key, key_size);
}

const char *lum_dump_string(lum_dump *dump, const char *string)
{
    const size_t length = strlen(string);
    return lum_dump_intern(dump, LUM_RECORD_STRING, string, length, length + 1);
}

const char *lum_dump_escaped(lum_dump *dump, const char *string)
{
    char escaped[1024];
    lum_text text = LUM_TEXT_IN(escaped);
    lum_text_add_terminal(&text, string, strlen(string));
    return lum_dump_string(dump, lum_text_string(&text));
}

lum_object *lum_dump_object(lum_dump *dump, uintptr_t address)
{
    for (size_t low = 0, high = dump->object_count; low < high;) {
        const size_t middle = (low + high) / 2;
        lum_object *object = &dump->objects[middle];
        if (address < object->start)
            high = middle;
        else if (address >= object->end)
            low = middle + 1;
        else
            return object;
    }
    return NULL;
}

const lum_place *lum_dump_place(lum_dump *dump, uintptr_t address)
{
    lum_place *place = lum_dump_intern(dump, LUM_RECORD_PLACE, &address, sizeof address, sizeof *place);
    if (!place->object && (place->object = lum_dump_object(dump, address))) {
        place->number = dump->place_count++;
        place->next = place->object->places;
        place->object->places = place;
    }
    return place;
}

lum_wait_node *lum_dump_node(lum_dump *dump, uintptr_t address)
{
    return lum_dump_intern(dump, LUM_RECORD_NODE, &address, sizeof address, sizeof(lum_wait_node));
}
