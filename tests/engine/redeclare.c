/* The types that reloads retire. */
#include "world/reload.h"

#include "base/memory.h"
#include "support/test.h"

#include <lumina.h>

#include <stdlib.h>

static void redeclare(lum_world *world)
{
    lum_former_world *former = lum_allocate_aligned(sizeof *former, "a test");
    REQUIRE_OK(lum_world_set_aside(world, former));
    REQUIRE(LUM_TAG(world, "marked").id);
    REQUIRE_OK(lum_world_carry_over(world, former));
    free(former);
}

static int count_retired(const lum_world *world)
{
    int count = 0;
    for (const lum_type *type = world->retired_types; type; type = type->next_retired)
        count++;
    return count;
}

TEST(retired_type_is_kept_for_a_minute_and_freed_within_two)
{
    lum_world *world = lum_world_create(LUM_WORLD(.seed = 1));
    lum_type_expiry expiry = { 0 };
    REQUIRE(LUM_TAG(world, "marked").id);
    for (int second = 1; second <= 600; second++) {
        redeclare(world);
        lum_world_expire_types(world, &expiry, LUM_SECONDS(second));
        REQUIRE(count_retired(world) >= LUM_MIN(second, 60) && count_retired(world) <= 120);
    }
    lum_world_destroy(world);
}
