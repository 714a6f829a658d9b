/* What a stray write can reach of the black box. */
#include "replay/black_box.h"

#include "base/memory.h"
#include "support/test.h"

#include <lumina.h>

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel tries the write, and fails where a program would fault. A hole would not do, since a buffer could fill it.
 */
static bool is_protected(const void *address)
{
    void *page = (void *)((uintptr_t)address & ~(uintptr_t)(lum_page_size() - 1));
    return msync(page, 1, MS_ASYNC) == 0 && syscall(SYS_getrandom, address, 1, 0) < 0;
}

TEST(black_box_lies_between_guards_and_its_snapshot_is_read_only)
{
    lum_world *world = lum_world_create(LUM_WORLD(.seed = 1));
    lum_black_box box = { 0 };
    lum_spare_pages spare = { 0 };
    const lum_vector head = { .bytes = "head", .length = 4 };
    for (int restart = 0; restart < 4; restart++) {
        for (int i = 0; i < 20000 * restart; i++)
            REQUIRE(lum_entity_create(world).id);
        lum_black_box_restart(&box, world, &head, &spare);
        const lum_segment *segment = box.current;
        REQUIRE(segment && segment == box.segments[restart % 2]);
        REQUIRE(is_protected((const char *)segment - 1));
        REQUIRE(is_protected((const char *)segment + lum_align_up(sizeof *segment, lum_page_size())));
        REQUIRE(is_protected(segment->snapshot.bytes.bytes));
        REQUIRE(is_protected(segment->snapshot.bytes.bytes + segment->snapshot.bytes.length - 1));
    }
    lum_black_box_free(&box);
    lum_spare_pages_free(&spare);
    lum_world_destroy(world);
}

TEST(replaced_snapshot_becomes_the_spare_pages_unless_a_report_is_writing_it)
{
    lum_world *world = lum_world_create(LUM_WORLD(.seed = 1));
    lum_black_box box = { 0 };
    lum_spare_pages spare = { 0 };
    const lum_vector head = { .bytes = "head", .length = 4 };
    lum_black_box_restart(&box, world, &head, &spare);
    const char *first = atomic_load(&box.current)->snapshot.bytes.bytes;
    lum_black_box_restart(&box, world, &head, &spare);
    REQUIRE(spare.pages.bytes == first && !is_protected(first));

    box.pinned = atomic_load(&box.current);
    const char *second = atomic_load(&box.pinned)->snapshot.bytes.bytes;
    lum_black_box_restart(&box, world, &head, &spare);
    REQUIRE(atomic_load(&box.current)->snapshot.bytes.bytes == first && !spare.pages.bytes);
    REQUIRE(atomic_load(&box.pinned)->snapshot.bytes.bytes == second && is_protected(second));
    lum_black_box_free(&box);
    lum_world_destroy(world);
}
