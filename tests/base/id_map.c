#include "base/id_map.h"

#include "support/test.h"

TEST(index_agrees_with_an_array_through_many_additions_and_removals)
{
    static char present[300];
    lum_id_map index = { 0 };
    uint32_t state = 1;
    for (int step = 0; step < 20000; step++) {
        const uint64_t id = ((state = state * 1664525 + 1013904223) >> 8) % (step < 10000 ? 300 : 20);
        if ((present[id] ^= 1))
            REQUIRE(lum_id_map_add(&index, id << 20, &present[id], "a test"));
        else
            lum_id_map_remove(&index, id << 20);
        for (uint64_t each = 0; step % 50 == 0 && each < 300; each++)
            REQUIRE(lum_id_map_find(&index, each << 20) == (present[each] ? &present[each] : NULL));
    }
    lum_id_map_free(&index, NULL);
}
