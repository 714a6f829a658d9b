/* Copies what agents need to know of each other, in the order of the tables, and indexes it with an octree. */
#include "navigation/navigation_state.h"
#include "physics/validate.h"
#include "spatial/octree_search.h"
#include "spatial/world_pose.h"

enum {
    LAYER_AVOIDED = 1 << 0,
    LAYER_IGNORED = 1 << 1,
};

static const char what[] = "the list of agents";

/* The identity for one that has no transform. */
static lum_transform pose_of(const lum_world *world, lum_entity entity)
{
    const lum_transform *local = lum_world_value(world, entity, LUM_TRANSFORM.id);
    const lum_family *family = lum_world_value(world, entity, LUM_FAMILY.id);
    local = local ? local : &LUM_TRANSFORM_IDENTITY;
    return family ? lum_pose_of(world, local, family) : *local;
}

static const lum_proxy *collider_of(const lum_navigation *navigation, lum_entity entity)
{
    const lum_proxy *proxy = lum_proxy_find(navigation->source.proxies, entity);
    return lum_proxy_collides(proxy) && !proxy->is_trigger ? proxy : NULL;
}

static lum_vec3 feet_of(lum_vec3 position, const lum_proxy *collider)
{
    if (collider)
        position.y += lum_proxy_geometry(collider)->center[1] + lum_proxy_geometry(collider)->bounds.min[1];
    return position;
}

lum_vec3 lum_crowd_feet_of(const lum_navigation *navigation, lum_entity entity)
{
    return feet_of(pose_of(navigation->source.world, entity).position, collider_of(navigation, entity));
}

static void take_size(lum_crowd_member *member, const lum_proxy *collider)
{
    const lum_vec3a half = lum_aabb_half(lum_proxy_geometry(collider)->bounds);
    member->radius = lum_max(half[0], half[2]);
    member->height = 2 * half[1];
}

static void take_goal(lum_crowd_member *member, const lum_navigation *navigation, const lum_nav_agent *agent)
{
    const lum_vec3 goal = agent->goal;
    if (agent->target.id) {
        member->has_goal = lum_world_value(navigation->source.world, agent->target, LUM_TRANSFORM.id);
        member->goal = lum_crowd_feet_of(navigation, agent->target);
    } else {
        member->has_goal = agent->has_goal || goal.x != 0 || goal.y != 0 || goal.z != 0;
        member->goal = goal;
    }
}

static void take_agent(lum_crowd_member *member, const lum_navigation *navigation, const lum_nav_agent *agent,
                       const lum_proxy *collider)
{
    const lum_navmesh *mesh = collider ? NULL : lum_navigation_find_mesh(navigation, agent->mesh);
    if (mesh)
        member->radius = mesh->settings.radius, member->height = mesh->settings.height;
    member->radius = lum_or_default(agent->radius, member->radius);
    member->velocity = agent->velocity;
    member->push = agent->push;
    member->precedence = agent->precedence;
    member->has_ended =
        agent->status == LUM_NAV_ARRIVED || (agent->status == LUM_NAV_UNREACHABLE && !agent->corner_count);
    member->makes_way = !(agent->flags & LUM_NAV_HOLDS_GROUND) && agent->speed > 0;
    member->is_ignored = agent->flags & LUM_NAV_NO_AVOIDANCE;
    take_goal(member, navigation, agent);
    if (collider && collider->set == LUM_SET_STATIC)
        member->flaw = "its collider is static, and so a part of the mesh; give it a LUM_CHARACTER or a kinematic body";
    else if (lum_proxy_is_dynamic(collider) && !(agent->flags & LUM_NAV_MANUAL))
        member->flaw = "its body is dynamic; make that kinematic, or set LUM_NAV_MANUAL and steer it by its .velocity";
}

static void take_parent(lum_crowd_member *member, const lum_world *world, const lum_family *family)
{
    const lum_transform parent = family && family->parent.id ? pose_of(world, family->parent) : LUM_TRANSFORM_IDENTITY;
    member->parent_rotation = lum_quat_normalize(parent.rotation);
    member->parent_scale = parent.scale;
}

/* One whose numbers are out of bounds fails by itself, and must not spread them to its neighbours. */
static void contain(lum_crowd_member *member)
{
    const bool is_placed = lum_vec3_is_within(member->feet, LUM_PHYSICS_EXTENT);
    if (!is_placed) {
        member->feet = (lum_vec3){ 0 };
        member->flaw = "its position is past the limit of 1e+06, or is not a number";
    }
    member->is_ignored |= !is_placed || !(member->radius > 0 && member->radius <= 100) ||
                          !lum_vec3_is_within(member->velocity, LUM_MAX_SPEED) ||
                          !lum_vec3_is_within(member->push, LUM_MAX_SPEED);
}

static lum_crowd_member member_at(const lum_navigation *navigation, lum_table *table, uint32_t row)
{
    const lum_world *world = navigation->source.world;
    const lum_transform *transforms = lum_table_values(table, LUM_TRANSFORM);
    const lum_family *families = lum_table_values(table, LUM_FAMILY);
    const lum_nav_agent *agents = lum_table_values(table, LUM_NAV_AGENT);
    const lum_character *characters = lum_table_values(table, LUM_CHARACTER);
    lum_crowd_member member = { .entity = lum_table_entities(table)[row] };
    const lum_proxy *collider = table->column_of[LUM_COLLIDER.id] ? collider_of(navigation, member.entity) : NULL;
    member.feet = feet_of(
        families ? lum_pose_of(world, &transforms[row], &families[row]).position : transforms[row].position, collider);
    take_parent(&member, world, families ? &families[row] : NULL);
    if (collider)
        take_size(&member, collider);
    if (agents)
        take_agent(&member, navigation, &agents[row], collider);
    else
        member.velocity = lum_vec3_make(characters[row].velocity.x, 0, characters[row].velocity.z);
    contain(&member);
    return member;
}

static bool add_table(lum_crowd *crowd, const lum_navigation *navigation, lum_table *table)
{
    for (uint32_t row = 0; row < table->count; row++) {
        const lum_crowd_member member = member_at(navigation, table, row);
        const uint32_t layer = member.is_ignored ? LAYER_IGNORED : LAYER_AVOIDED;
        const uint32_t place = (uint32_t)LUM_ITEM_COUNT(&crowd->layers, uint32_t);
        LUM_ITEMS(&crowd->places, uint32_t)[(uint32_t)member.entity.id] = place;
        if (!member.is_ignored)
            crowd->widest = lum_max(crowd->widest, member.radius);
        if (!lum_vector_append(&crowd->members, &member, sizeof member, what) ||
            !lum_vector_append(&crowd->layers, &layer, sizeof layer, what))
            return false;
    }
    return true;
}

/* With agents, or else with the characters that are none. */
static bool add_tables(lum_crowd *crowd, const lum_navigation *navigation, bool of_agents)
{
    const lum_world *world = navigation->source.world;
    for (size_t i = 0; i < lum_world_table_count(world); i++) {
        lum_table *table = lum_world_table_in_order(world, i);
        const bool has_agents = table->column_of[LUM_NAV_AGENT.id];
        if (table->column_of[LUM_TRANSFORM.id] && has_agents == of_agents &&
            (has_agents || table->column_of[LUM_CHARACTER.id]) && !add_table(crowd, navigation, table))
            return false;
    }
    return true;
}

lum_status lum_crowd_gather(lum_crowd *crowd, const lum_navigation *navigation)
{
    const lum_world *world = navigation->source.world;
    crowd->members.length = crowd->layers.length = 0;
    crowd->widest = 0;
    if (!lum_vector_reserve(&crowd->places, lum_world_entity_end(world) * sizeof(uint32_t), what) ||
        !add_tables(crowd, navigation, true))
        return lum_error_status();
    if (!crowd->members.length)
        return LUM_OK;
    if (!add_tables(crowd, navigation, false) || (!crowd->space && !(crowd->space = lum_space_create())))
        return lum_error_status();
    return lum_space_build(crowd->space, world->scheduler,
                           LUM_POINTS(.count = LUM_ITEM_COUNT(&crowd->layers, uint32_t),
                                      .positions = &LUM_ITEMS(&crowd->members, lum_crowd_member)->feet,
                                      .stride = sizeof(lum_crowd_member),
                                      .layers = LUM_ITEMS(&crowd->layers, uint32_t)));
}

void lum_crowd_free(lum_crowd *crowd)
{
    lum_vector_free(&crowd->members);
    lum_vector_free(&crowd->layers);
    lum_vector_free(&crowd->places);
    lum_space_destroy(crowd->space);
}

const lum_crowd_member *lum_crowd_find(const lum_crowd *crowd, lum_entity agent)
{
    return &LUM_ITEMS(&crowd->members, lum_crowd_member)[LUM_ITEMS(&crowd->places, uint32_t)[(uint32_t)agent.id]];
}

size_t lum_crowd_find_neighbors(const lum_crowd *crowd, const lum_crowd_member *member, float range,
                                const lum_crowd_member **neighbors)
{
    const float reach = member->radius + range + crowd->widest;
    const lum_probe probe = { .center = member->feet, .ball = { reach * reach, LAYER_AVOIDED } };
    lum_rank ranks[LUM_MAX_NEIGHBORS + 1]; /* it may find itself */
    const size_t found = lum_search_nearest(crowd->space, &probe, ranks, LUM_COUNT_OF(ranks));
    size_t count = 0;
    for (size_t i = 0; i < found && count < LUM_MAX_NEIGHBORS; i++) {
        const lum_crowd_member *other = &LUM_ITEMS(&crowd->members, lum_crowd_member)[lum_rank_index(ranks[i])];
        const float rise = other->feet.y - member->feet.y;
        if (other != member && rise < member->height && -rise < other->height)
            neighbors[count++] = other;
    }
    return count;
}
