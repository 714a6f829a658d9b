/* Navigation meshes, paths over them, and agents that walk those. See lumina-navigation(7) and lum_nav_find_path(3).
 *
 * Up is +Y. In every field of a new value zero is the default. */
#ifndef LUMINA_NAVIGATION_H
#define LUMINA_NAVIGATION_H

#include <lumina/component.h>
#include <lumina/zeros.h>

LUM_BEGIN_DECLS

#define LUM_NAV_MESH LUM_HANDLE_(lum_component, 40)  /* lum_nav_mesh, on any entity */
#define LUM_NAV_AGENT LUM_HANDLE_(lum_component, 41) /* lum_nav_agent; it needs LUM_TRANSFORM */
#define LUM_NAV_EVENT LUM_HANDLE_(lum_component, 42) /* an event, of lum_nav_event */

/* Where an agent of one size can stand on the static colliders. It follows them as they change. A world that has an
 * agent and none of these has one with the defaults. */
typedef struct lum_nav_mesh {
    float radius;      /* that it keeps from walls and ledges; zero is 0.3 */
    float height;      /* zero is 1.8 */
    float step_height; /* zero is 0.3 */
    float max_slope;   /* zero is 50 degrees */
    float cell_size;   /* the finest detail; zero is a third of the radius */
    uint32_t mask;     /* only colliders that have one of these layers; zero is all */
    lum_vec3 center;   /* of the square that it covers */
    float width;       /* of that square; zero is 8,192 cells */
    uint32_t reserved[6];
} lum_nav_mesh;

typedef enum lum_nav_status {
    LUM_NAV_IDLE = 0, /* it has no goal */
    LUM_NAV_MOVING = 1,
    LUM_NAV_ARRIVED = 2,
    LUM_NAV_UNREACHABLE = 3, /* it goes as near as it can, and tries again when the mesh changes */
    LUM_NAV_OFF_MESH = 4,    /* no part of the mesh is within its reach, so it stays where it is */
} lum_nav_status;

typedef enum lum_nav_agent_flags {
    LUM_NAV_MANUAL = 1 << 0,       /* the game moves and turns it, by its `velocity` */
    LUM_NAV_NO_TURNING = 1 << 1,   /* its rotation is left alone */
    LUM_NAV_NO_AVOIDANCE = 1 << 2, /* it ignores other agents, and they ignore it */
    LUM_NAV_HOLDS_GROUND = 1 << 3, /* it never makes way for another */
    LUM_NAV_FACES_PLUS_Z = 1 << 4, /* it turns its +Z forward, which is the front of a glTF model */
} lum_nav_agent_flags;

enum {
    LUM_NAV_AGENT_CORNERS = 8
};

/* It moves as each AI stage begins. With LUM_CHARACTER it sets that one's `walk` instead. */
typedef struct lum_nav_agent {
    lum_vec3 goal;       /* in the world; all zeroes is none, unless `has_goal` */
    float speed;         /* default 3.5 */
    lum_entity target;   /* if not zero, the goal is wherever this entity is */
    lum_entity mesh;     /* zero is the LUM_NAV_MESH with the lowest handle */
    float acceleration;  /* zero is 20 */
    float turn_speed;    /* at which it turns its -Z to where it is going; zero is 10 radians a second */
    float radius;        /* that it keeps from other agents; zero is its collider's, or else the mesh's */
    float stop_distance; /* it has arrived when this much of its path is left; zero is 0.05 */
    uint32_t flags;      /* lum_nav_agent_flags */
    uint32_t zeros;      /* LUM_ZEROS_LITERAL, or 0; it is for `speed` */
    bool has_goal;
    uint8_t unused[3];

    /* What came of it. */
    lum_nav_status status;
    lum_vec3 velocity; /* level */
    float distance;    /* that is left of its path */
    float stuck_time;  /* for how long it has come no nearer */
    uint32_t corner_count;
    lum_vec3 corners[LUM_NAV_AGENT_CORNERS]; /* the next ones on its path */

    /* The library's. */
    uint64_t planned_mesh; /* a digest of the mesh that the path is for; zero asks for a new path */
    lum_vec3 planned_goal;
    float distance_beyond; /* from the last of `corners` to the end of the path */
    float least_distance;
    float precedence; /* of two that meet, the one with the greater makes way */
    lum_vec3 push;    /* the velocity that it asks others to make way for */

    uint32_t reserved[9];
} lum_nav_agent;

/* Unlike an assignment to `goal`, this also clears `target`, and the status that the last goal has left. */
static inline void lum_nav_agent_go(lum_nav_agent *agent, lum_vec3 goal)
{
    agent->goal = goal;
    agent->has_goal = true;
    agent->target.id = 0;
    agent->status = LUM_NAV_MOVING;
    agent->planned_mesh = 0;
}

static inline void lum_nav_agent_stop(lum_nav_agent *agent)
{
    lum_nav_agent_go(agent, lum_vec3_make(0, 0, 0));
    agent->has_goal = false;
    agent->status = LUM_NAV_IDLE;
}

/* An agent's status has become LUM_NAV_ARRIVED, LUM_NAV_UNREACHABLE or LUM_NAV_OFF_MESH. */
typedef struct lum_nav_event {
    lum_entity agent;
    lum_nav_status status;
    uint32_t reserved[5];
} lum_nav_event;

typedef struct lum_path_desc {
    size_t size;
    lum_vec3 from, to;
    lum_entity mesh; /* as an agent's */
} lum_path_desc;

#define LUM_PATH(...) LUM_DESC(lum_path_desc, __VA_ARGS__)

typedef enum lum_path_status {
    LUM_PATH_NONE = 0,    /* .from is off the mesh */
    LUM_PATH_PARTIAL = 1, /* it ends as near to .to as one can get */
    LUM_PATH_COMPLETE = 2,
} lum_path_status;

typedef struct lum_path {
    lum_path_status status;
    uint32_t corner_count; /* with its start and its end */
    float length;
    lum_vec3 end;
    uint32_t reserved[2];
} lum_path;

/* These two may be called wherever lum_physics_cast may, and see the mesh of the colliders that it sees. In a system
 * they never park; elsewhere they may first wait for the mesh to be built.
 *
 * The first stores up to `capacity` of the path's corners, which may be 0. `path` gets how many there are in all. */
LUM_API lum_status lum_nav_find_path(lum_engine *engine, const lum_path_desc *desc, lum_vec3 *corners, size_t capacity,
                                     lum_path *path);

/* Stores the nearest point of a mesh, or fails with LUM_ERROR_NOT_FOUND if none is within `range`. */
LUM_API lum_status lum_nav_find_nearest(lum_engine *engine, lum_entity mesh, lum_vec3 point, float range,
                                        lum_vec3 *nearest);

/* Draws the meshes and the agents' paths with lum_draw_line. The main thread. */
LUM_API lum_status lum_nav_draw(lum_engine *engine);

LUM_END_DECLS

#endif
