/* Declares the types of navigation, and the system that moves agents. */
#include "navigation/navigation_state.h"
#include "world/builtin.h"

#include <lumina/character.h>

_Static_assert(sizeof(lum_nav_mesh) == 64 && sizeof(lum_nav_agent) == 264 && sizeof(lum_nav_event) == 32 &&
                   sizeof(lum_path) == 32,
               "modules compile these sizes in");

#define MESH(member) LUM_FIELD(lum_nav_mesh, member)
#define AGENT(member) LUM_FIELD(lum_nav_agent, member)

static void resolve_agents(void *values, size_t count)
{
    for (lum_nav_agent *agent = values; count--; agent++)
        if (lum_zeros_mark(&agent->zeros))
            agent->speed = lum_or_default(agent->speed, 3.5f);
}

lum_status lum_navigation_declare(lum_navigation *navigation)
{
    const lum_builtin builtins[] = {
        { LUM_NAV_MESH,
          LUM_BUILTIN(lum_nav_mesh, LUM_KIND_COMPONENT, NULL, MESH(radius), MESH(height), MESH(step_height),
                      MESH(max_slope), MESH(cell_size), MESH(mask), MESH(center), MESH(width), MESH(reserved)),
          NULL },
        { LUM_NAV_AGENT,
          LUM_BUILTIN(lum_nav_agent, LUM_KIND_COMPONENT, NULL, AGENT(goal), AGENT(speed), AGENT(target), AGENT(mesh),
                      AGENT(acceleration), AGENT(turn_speed), AGENT(radius), AGENT(stop_distance), AGENT(flags),
                      AGENT(zeros), AGENT(has_goal), AGENT(unused),
                      LUM_FIELD_AS(lum_nav_agent, status, LUM_TYPE_UINT32), AGENT(velocity), AGENT(distance),
                      AGENT(stuck_time), AGENT(corner_count), AGENT(corners), AGENT(planned_mesh), AGENT(planned_goal),
                      AGENT(distance_beyond), AGENT(least_distance), AGENT(precedence), AGENT(push), AGENT(reserved),
                      LUM_FLAG_NAMES(flags, "manual|no_turning|no_avoidance|holds_ground|faces_plus_z")),
          NULL },
        { LUM_NAV_EVENT,
          LUM_BUILTIN(lum_nav_event, LUM_KIND_EVENT, NULL, LUM_FIELD(lum_nav_event, agent),
                      LUM_FIELD_AS(lum_nav_event, status, LUM_TYPE_UINT32), LUM_FIELD(lum_nav_event, reserved)),
          NULL },
    };
    lum_world *world = navigation->source.world;
    if (lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins)) != LUM_OK)
        return lum_error_status();
    lum_defaults_attach(world, LUM_NAV_AGENT, resolve_agents);
    return lum_system_add(world, LUM_SYSTEM(.name = "lum_nav_agents", .run = lum_agents_move, .data = navigation,
                                            .stage = LUM_STAGE_AI, .batch_size = 64,
                                            .writes = { LUM_NAV_AGENT, LUM_TRANSFORM, LUM_CHARACTER, LUM_NAV_EVENT },
                                            .optional = { LUM_CHARACTER }));
}
