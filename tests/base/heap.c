/* The priority queue, against a plain search. */
#include "base/compiler.h"
#include "base/pairing_heap.h"
#include "base/random.h"
#include "support/test.h"

typedef struct entry {
    lum_heap_node node;
    int64_t key;
    int arrival; /* 0 while it is outside the heap */
} entry;

static entry entries[200];

static entry *least_by_search(void)
{
    entry *least = NULL;
    for (entry *next = entries; next < entries + LUM_COUNT_OF(entries); next++)
        if (next->arrival &&
            (!least || next->key < least->key || (next->key == least->key && next->arrival < least->arrival)))
            least = next;
    return least;
}

TEST(heap_shows_the_least_key_and_of_equal_ones_the_oldest)
{
    static const int64_t extremes[] = { INT64_MIN, INT64_MAX };
    lum_heap heap = { 0 };
    uint64_t random = 1;
    for (int step = 1; step <= 50000; step++) {
        entry *chosen = &entries[lum_random_below(&random, LUM_COUNT_OF(entries))];
        if (step % 4 == 0 && heap.least)
            chosen = least_by_search();
        if (chosen->arrival) {
            lum_heap_remove(&heap, &chosen->node);
            *chosen = (entry){ 0 };
        } else {
            chosen->key = step % 100 < 2 ? extremes[step % 100] : (int64_t)lum_random_below(&random, 40) - 20;
            chosen->arrival = step;
            lum_heap_insert(&heap, &chosen->node, chosen->key);
        }
        REQUIRE(heap.least == (lum_heap_node *)least_by_search());
    }
}

/* Sorted input makes the deepest and the widest trees. Quadratic cost would miss the deadline. */
TEST_EACH(large_heap_empties_in_order, 2)
{
    static lum_heap_node nodes[300000];
    const int64_t count = LUM_COUNT_OF(nodes);
    lum_heap heap = { 0 };
    for (int64_t i = 0; i < count; i++)
        lum_heap_insert(&heap, &nodes[i], _i ? i : count - 1 - i);
    for (int64_t i = 0; i < count; i++) {
        REQUIRE_EQUAL(heap.least->key, i);
        lum_heap_remove(&heap, heap.least);
    }
    REQUIRE(!heap.least);
}
