/* Something that walks. See lumina-physics(7) and lum_character_move(3). */
#ifndef LUMINA_CHARACTER_H
#define LUMINA_CHARACTER_H

#include <lumina/component.h>
#include <lumina/zeros.h>

LUM_BEGIN_DECLS

/* lum_character. It needs LUM_TRANSFORM and a LUM_COLLIDER that is a capsule, and has no parent and no LUM_BODY. */
#define LUM_CHARACTER LUM_HANDLE_(lum_component, 105)

typedef enum lum_character_flags {
    LUM_CHARACTER_MANUAL = 1 << 0, /* only lum_character_move moves it */
} lum_character_flags;

/* It moves in each ANIMATION stage, before the game's systems there. */
typedef struct lum_character {
    lum_vec3 walk; /* the velocity that it wants; its part along `up` is ignored */
    float jump;    /* the speed at which to leave the ground; each tick clears it */

    float max_slope;     /* the steepest that it can stand on; zero is 50 degrees */
    float step_height;   /* zero is 0.3 */
    float gravity_scale; /* default 1 */
    float strength;      /* the force with which it pushes dynamic bodies; default 400 */

    /* What came of it. In the air, a game may set the part of `velocity` along `up`. */
    lum_vec3 velocity; /* relative to the ground */
    lum_vec3 ground_normal;
    lum_entity ground;   /* zero in the air */
    lum_entity obstacle; /* what it has walked into in this tick, or zero */

    /* The library's: where it stands in the ground's own axes, and where that was in the world. */
    lum_vec3 foothold, foothold_place;

    uint32_t zeros; /* LUM_ZEROS_LITERAL, or 0; it is for `gravity_scale` and `strength` */

    lum_vec3 up; /* of any length; it then falls the other way, with the strength of the world's gravity. Zero is +Y */
    uint32_t flags; /* lum_character_flags */
    uint32_t reserved[3];
} lum_character;

/* Moves `character` and `transform` on by `seconds`, with the collider of `entity`. Given copies, it changes nothing in
 * the world, and so predicts. Given the entity's own LUM_CHARACTER, it also pushes bodies. It may be called wherever
 * lum_physics_cast may, and sees what that sees. Never parks. */
LUM_API lum_status lum_character_move(lum_engine *engine, lum_entity entity, lum_character *character,
                                      lum_transform *transform, float seconds);

LUM_END_DECLS

#endif
