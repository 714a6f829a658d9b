/* Runs a scene for a number of ticks, on the real driver. Tick N sees the results of N steps. */
#pragma once

#include "asset/fixture.h"

#define G 9.81f
#define V(x, y, z) lum_vec3_make(x, y, z)

#define REQUIRE_NEAR(actual, expected, tolerance)                                           \
    do {                                                                                    \
        const double actual_ = (actual), expected_ = (expected);                            \
        if (!(fabs(actual_ - expected_) <= (tolerance)))                                    \
            ck_abort_msg("%s is %g, not %g, in tick %d", #actual, actual_, expected_, now); \
    } while (0)

extern lum_world *world;
extern int now;
extern lum_entity e[64];

/* The four kinds of event, in the order in which they came. */
typedef struct happening {
    lum_component type;
    int tick;
    lum_contact contact;
} happening;

extern happening events[4096];
extern size_t event_count;
size_t count_events(lum_component type);

typedef struct scene {
    int ticks;
    void (*start)(void);
    void (*tick)(void); /* in UPDATE, on the main thread; these may be NULL */
    void (*end)(void);  /* after it, in the last tick */
    void (*declare)(void);
    void (*story)(void);
    const char *options;
    int status;
} scene;

/* With 1 worker, unless `prepare` has been called. What it logs goes to `logged`, which must stay empty unless the run
 * is to fail or has a story. */
extern const char *logged;
void simulate(scene steps);
#define SIMULATE(...) simulate((scene){ .ticks = __VA_ARGS__ })

lum_entity fixed(lum_collider collider, lum_vec3 position);
lum_entity moving(lum_collider collider, lum_vec3 position, lum_body body);
lum_entity add_floor(void); /* 200 across, with its top at 0 */

#define BOX(x, y, z, ...) ((lum_collider){ .shape = lum_shape_box(x, y, z), __VA_ARGS__ })
#define CUBE(...) BOX(1, 1, 1, __VA_ARGS__)
#define BALL(radius, ...) ((lum_collider){ .shape = lum_shape_sphere(radius), __VA_ARGS__ })
#define BODY(...) ((lum_body){ __VA_ARGS__ })

lum_vec3 place(lum_entity entity);
const lum_body *state(lum_entity entity);
lum_body *edit_state(lum_entity entity);
lum_transform *edit_pose(lum_entity entity);
void tilt(lum_entity entity, float degrees); /* about +Z */

/* A model of a cube, 1 across, with its bottom at the origin; and one of a level square, 40 across, in 32 triangles. */
extern lum_asset block, field;
void make_models(void);
