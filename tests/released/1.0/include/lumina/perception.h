/* What agents see and hear. See lum_world_space(3). */
#ifndef LUMINA_PERCEPTION_H
#define LUMINA_PERCEPTION_H

#include <lumina/space.h>

LUM_BEGIN_DECLS

/* An entity with LUM_SENSES and LUM_TRANSFORM gets LUM_PERCEPTION, which is filled as each AI stage begins. */
#define LUM_SENSES LUM_HANDLE_(lum_component, 18)     /* lum_senses */
#define LUM_PERCEPTION LUM_HANDLE_(lum_component, 19) /* lum_perception */

enum {
    LUM_MAX_PERCEIVED = 16
};

typedef struct lum_senses {
    float sight_range;        /* zero is blind */
    float field_of_view;      /* from side to side, about the agent's -Z; zero is all round */
    float hearing_range;      /* zero is deaf */
    uint32_t sight_layers;    /* of lum_presence; zero is all */
    uint32_t hearing_layers;  /* the same */
    uint32_t attention;       /* how many it perceives at most; zero is LUM_MAX_PERCEIVED */
    uint32_t blocking_layers; /* of the colliders that it cannot see through; zero is all */
    float eye_height;         /* its lines of sight start this far up its +Y */
    uint32_t reserved[4];
} lum_senses;

typedef enum lum_sense {
    LUM_SENSE_SIGHT = 1 << 0,
    LUM_SENSE_HEARING = 1 << 1,
} lum_sense;

/* The nearest entities with LUM_PRESENCE that the agent sees or hears, nearest first. Past `count` all is zero. */
typedef struct lum_perception {
    uint32_t count;
    uint32_t reserved[11];
    uint8_t senses[LUM_MAX_PERCEIVED]; /* lum_sense */
    lum_entity entities[LUM_MAX_PERCEIVED];
    float distances[LUM_MAX_PERCEIVED];
} lum_perception;

LUM_END_DECLS

#endif
