/* Where particles are, and how long they last. */
#include "render/fixture.h"

#include <stdlib.h>

static lum_entity gun, rocket;

static lum_particles solid(uint32_t rgb)
{
    return (lum_particles){ .texture = texture_of("white", 1, 1, &(uint32_t){ 0xffffffff }),
                            .size = 0.4f,
                            .color = LUM_RGB(rgb),
                            .end_color = LUM_RGB(rgb),
                            .intensity = 0.5f };
}

static void set_up_emitters(void)
{
    stage_flat_on();
    lum_particles ball = solid(0xff0000), trail = solid(0x00ff00), slowed = solid(0x0000ff), flat = solid(0xffff00);
    ball.burst = 3, ball.lifetime = 2, ball.speed = 8, ball.acceleration = lum_vec3_make(4, -8, 0);
    gun = put(LUM_PARTICLES, &ball, -7, 0, 0, 1);
    trail.rate = 100, trail.lifetime = 0.5f;
    rocket = put(LUM_PARTICLES, &trail, -6, -4, 0, 1);
    slowed.burst = 1, slowed.lifetime = 9, slowed.speed = 40, slowed.drag = 10;
    put(LUM_PARTICLES, &slowed, 0, 0, 0, 1);
    flat.rate = 2000, flat.lifetime = 0.5f, flat.size = 2, flat.extent = lum_vec3_make(10, 5, 0),
    flat.flags = LUM_DRAW_2D;
    put(LUM_PARTICLES, &flat, 50, 30, 0, 1);
}

static void fly(lum_batch *batch)
{
    if (batch->tick < 60)
        transform_of(rocket)->position.x = -6 + 12 * (float)batch->time;
    if (batch->tick == 60)
        REQUIRE_OK(lum_entity_destroy(the_world(), gun));
}

static void require_near(box part, box expected)
{
    const box ink = ink_within(part, 0);
    if (abs(ink.left - expected.left) > 2 || abs(ink.top - expected.top) > 2 || abs(ink.right - expected.right) > 2 ||
        abs(ink.bottom - expected.bottom) > 2)
        ck_abort_msg("the ink is from (%d, %d) to (%d, %d)", ink.left, ink.top, ink.right, ink.bottom);
}

TEST(particles_fly_by_their_laws_trail_their_emitter_and_outlive_it)
{
    prepare(1);
    LOOK(.start = set_up_emitters, fly, .options = "--offscreen --fast --ticks 60");
    require_near((box){ 0, 0, 60, 90 }, (box){ 28, 18, 32, 22 });
    REQUIRE_PIXEL(30, 20, 0xbc0000, 1);
    require_near((box){ 60, 0, 100, 90 }, (box){ 78, 18, 82, 22 });
    require_near((box){ 0, 90, WIDTH, HEIGHT }, (box){ 78, 98, 140, 102 });
    require_near((box){ 100, 0, WIDTH, 90 }, (box){ 119, 24, 141, 36 });
}

TEST(first_frame_shows_an_emitter_as_if_it_had_been_drawn_all_along)
{
    prepare(1);
    LOOK(.start = set_up_emitters, .options = "--fast --ticks 60");
    require_near((box){ 0, 0, 60, 90 }, (box){ 28, 18, 32, 22 });
    require_near((box){ 100, 0, WIDTH, 90 }, (box){ 119, 24, 141, 36 });
}

static void put_a_gun(void)
{
    stage_flat_on();
    gun = put(LUM_PARTICLES, &(lum_particles){ .lifetime = 0.5f, .size = 0.01f }, 0, 0, 0, 1);
}

static void fire(lum_batch *batch)
{
    const uint32_t added[] = { [2] = 5, [4] = 7, [6] = -7u, [50] = 70000 };
    ((lum_particles *)lum_entity_write(the_world(), gun, LUM_PARTICLES))->burst +=
        batch->tick < LUM_COUNT_OF(added) ? added[batch->tick] : 0;
}

static void count_particles(void)
{
    WAIT_TICKS(15);
    REQUIRE_EQUAL(last_frame().particles, 12);
    WAIT_TICKS(28);
    REQUIRE_EQUAL(last_frame().particles, 0);
    WAIT_TICKS(11);
    REQUIRE_EQUAL(last_frame().particles, 65536);
}

TEST(burst_emits_what_is_added_to_it_once_and_up_to_the_limit)
{
    prepare(1);
    look_at((script){ .start = put_a_gun, fire, count_particles, "--offscreen --fast" },
            "there is room for 65,536 particles");
}
