/* An engine that a test steps, with the real drivers, and the parts of a level. The test writes between ticks. */
#pragma once

#include "simulation/fixture.h"

#define V(x, y, z) lum_vec3_make(x, y, z)
#define AGENT(...) ((lum_nav_agent){ __VA_ARGS__ })

#define REQUIRE_NEAR(actual, expected, tolerance)                          \
    do {                                                                   \
        const double actual_ = (actual), expected_ = (expected);           \
        if (!(fabs(actual_ - expected_) <= (tolerance)))                   \
            ck_abort_msg("%s is %g, not %g", #actual, actual_, expected_); \
    } while (0)

/* Fails if that takes more than `seconds` of the game's time. */
#define RUN_UNTIL(condition, seconds)                    \
    for (int ticks_ = 0; run(1), !(condition); ticks_++) \
        if (ticks_ > 60 * (seconds))                     \
    ck_abort_msg("%s is still false after %g s", #condition, (double)(seconds))

extern lum_world *world;

/* By status: how many events there have been. */
extern int event_counts[LUM_NAV_OFF_MESH + 1];

/* Starts the engine, in place of the last one. `more` declares more, or is NULL. */
void begin_with(const char *options, lum_status (*more)(lum_engine *engine));
void begin(void);

/* No system may fail. */
void run(int ticks);

lum_entity add_shape(lum_shape shape, lum_vec3 position);
lum_entity add_box(lum_vec3 low, lum_vec3 high);
lum_entity add_floor(float width); /* with its top at 0 */
lum_entity add_mesh(lum_nav_mesh settings);

/* A wall along Z at x = 0, 40 long, with a gap about `z`. */
void add_wall_with_door(float z, float width);

/* `feet` is where it stands. A character is a capsule of the default mesh's size. */
lum_entity add_agent(lum_vec3 feet, lum_nav_agent agent, bool is_character);

lum_nav_agent *agent_of(lum_entity entity);
lum_transform *transform_of(lum_entity entity);
lum_vec3 feet_of(lum_entity entity);

/* Its corners are in `corners`. */
extern lum_vec3 corners[256];
lum_path find_path(lum_vec3 from, lum_vec3 to);
