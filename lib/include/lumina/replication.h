/* Server-authoritative multiplayer: the server simulates, and each client gets the state that it may see.
 * See lum_net_replicate(3) and lumina-multiplayer(7). */
#ifndef LUMINA_REPLICATION_H
#define LUMINA_REPLICATION_H

#include <lumina/player.h>
#include <lumina/system.h>

LUM_BEGIN_DECLS

#define LUM_REPLICATED LUM_HANDLE_(lum_component, 65) /* a tag: a server sends this entity to its clients */
#define LUM_OWNER LUM_HANDLE_(lum_component, 73)      /* lum_owner; it is always replicated */
#define LUM_INTEREST LUM_HANDLE_(lum_component, 75)   /* lum_interest; it stays on the server */

typedef struct lum_replica {
    uint64_t original; /* the id of the server's entity */
    uint64_t reserved;
} lum_replica;

/* The player always gets this entity and what is near it, and predicts it if a predicted system visits it. */
typedef struct lum_owner {
    uint32_t player;
    float radius; /* of what is near; zero is the game's .interest_radius, and with a negative one nothing is */
    uint32_t reserved[2];
} lum_owner;

typedef enum lum_interest_flags {
    LUM_INTEREST_EVERYWHERE = 1 << 0, /* it is sent at any distance */
    LUM_INTEREST_OWNER_ONLY = 1 << 1, /* no other player gets it */
    LUM_INTEREST_FILTERED = 1 << 2,   /* another player gets it only while the game's .filter says so */
} lum_interest_flags;

typedef struct lum_interest {
    float priority; /* how often it is sent while the budget is short, from 0.001 to 1,000; zero is 1 */
    uint32_t flags; /* lum_interest_flags */
    uint32_t reserved[2];
} lum_interest;

/* Whether a player may have an entity. It runs on the main thread after a tick, and may read the whole world. */
typedef bool lum_interest_filter(lum_engine *engine, uint32_t player, lum_entity entity);

typedef struct lum_replication_desc {
    size_t size;
    lum_component input;       /* an event type, or none */
    lum_input_sampler *sample; /* without one, a server has no player of its own */
    float update_rate;         /* the most updates a second; default 60 */
    uint32_t budget;           /* bytes a second for each client; default 1,000,000 */
    float interest_radius;     /* zero is any distance */
    lum_interest_filter *filter;
} lum_replication_desc;

#define LUM_REPLICATION(...) LUM_DESC(lum_replication_desc, __VA_ARGS__)

typedef enum lum_field_interpolation {
    LUM_INTERPOLATE_DEFAULT = 0, /* what suits a field of LUM_TRANSFORM, and none for any other */
    LUM_INTERPOLATE_NEVER = 1,
    LUM_INTERPOLATE_LINEAR = 2,
    LUM_INTERPOLATE_ANGLE = 3,    /* in radians, by the shorter way */
    LUM_INTERPOLATE_ROTATION = 4, /* of a lum_quat */
} lum_field_interpolation;

typedef struct lum_replicated_field_desc {
    size_t size;
    lum_component type; /* a component or a singleton */
    const char *field;  /* of floats, doubles or vectors, such as "position" or "wheels[1].spin" */
    double precision;   /* each number is rounded to a multiple of this; zero sends it exactly */
    lum_field_interpolation interpolation;
    float teleport_distance; /* a number that changes by more between two updates is not interpolated; zero is none */
} lum_replicated_field_desc;

#define LUM_REPLICATED_FIELD(...) LUM_DESC(lum_replicated_field_desc, __VA_ARGS__)

/* These three are for the module's `declare`, which fails if one of them does. The first takes a component, a singleton
 * or a type of buffer. The second replicates its type too. The third gives the game players. */
LUM_API lum_status lum_net_replicate(lum_engine *engine, lum_component type);
LUM_API lum_status lum_net_replicate_field(lum_engine *engine, const lum_replicated_field_desc *desc);
LUM_API lum_status lum_replication_declare(lum_engine *engine, const lum_replication_desc *desc);

LUM_END_DECLS

#endif
