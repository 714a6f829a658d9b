/* Something that walks. See lumina-physics(7). */
#ifndef LUMINA_CHARACTER_H
#define LUMINA_CHARACTER_H

#include <lumina/component.h>
#include <lumina/zeros.h>

LUM_BEGIN_DECLS

/* lum_character. It needs LUM_TRANSFORM and a LUM_COLLIDER that is a capsule, and has no parent and no LUM_BODY. */
#define LUM_CHARACTER LUM_HANDLE_(lum_component, 105)

/* It moves as each ANIMATION stage begins, and +Y is its up. */
typedef struct lum_character {
    lum_vec3 walk; /* the velocity that it wants; Y plays no part */
    float jump;    /* the speed at which to leave the ground; each tick clears it */

    float max_slope;     /* the steepest that it can stand on; zero is 50 degrees */
    float step_height;   /* zero is 0.3 */
    float gravity_scale; /* default 1 */
    float strength;      /* the force with which it pushes dynamic bodies; default 400 */

    /* What came of it. In the air, a game may set velocity.y. */
    lum_vec3 velocity; /* relative to the ground */
    lum_vec3 ground_normal;
    lum_entity ground;   /* zero in the air */
    lum_entity obstacle; /* what it has walked into in this tick, or zero */

    /* The library's: where it stands in the ground's own axes, and where that was in the world. */
    lum_vec3 foothold, foothold_place;

    uint32_t zeros; /* LUM_ZEROS_LITERAL, or 0; it is for `gravity_scale` and `strength` */
    uint32_t reserved[7];
} lum_character;

LUM_END_DECLS

#endif
