/* The public queries of a mesh, and its outline for debugging. */
#include "base/sized_struct.h"
#include "navigation/navigation_state.h"
#include "physics/validate.h"
#include "world/access_check.h"

typedef struct pen {
    lum_physics_draw_line *draw_line;
    void *data;
} pen;

/* Outside a stage the caller is the owner, for whom physics has just brought its proxies up to date. */
static lum_navigation *admit(lum_engine *engine, const char *function)
{
    lum_navigation *navigation = lum_subsystem_require(engine, &lum_navigation_subsystem, function);
    if (!navigation || !lum_physics_admit_query(engine, function))
        return NULL;
    const lum_world *world = navigation->source.world;
    if (!atomic_load(&world->schedule.running) && !world->former)
        lum_navigation_update(navigation);
    return lum_error_raise(&navigation->failure) == LUM_OK ? navigation : NULL;
}

/* Returns NULL after lum_fail. */
static lum_pathfinder *begin(lum_engine *engine, lum_entity entity, const char *function)
{
    const lum_navigation *navigation = admit(engine, function);
    if (!navigation)
        return NULL;
    const lum_navmesh *mesh = lum_navigation_find_mesh(navigation, lum_world_resolve(navigation->source.world, entity));
    if (mesh && lum_error_raise(&mesh->flaw) == LUM_OK)
        return lum_pathfinder_take(navigation->pathfinders, navigation->source.driver, mesh);
    lum_fail(lum_error_status(), "%s: %s", function, lum_error_message());
    return NULL;
}

static lum_path find_path(const lum_pathfinder *finder, const lum_path_desc *desc, lum_vec3 *corners, size_t capacity)
{
    const lum_nav_point from = lum_pathfinder_locate(finder, desc->from);
    if (!from.polygon)
        return (lum_path){ .end = desc->from };
    const lum_corner_list found = lum_pathfinder_search(finder, from, desc->to);
    if (capacity)
        memcpy(corners, found.corners, LUM_MIN(found.count, capacity) * sizeof *corners);
    return (lum_path){ .status = found.is_complete ? LUM_PATH_COMPLETE : LUM_PATH_PARTIAL,
                       .corner_count = found.count,
                       .length = lum_path_length(found.corners, found.count),
                       .end = found.corners[found.count - 1] };
}

lum_status lum_nav_find_path(lum_engine *engine, const lum_path_desc *desc, lum_vec3 *corners, size_t capacity,
                             lum_path *path)
{
    LUM_REQUIRE_ARGUMENT(path, LUM_ERROR_INVALID);
    *path = (lum_path){ 0 };
    LUM_REQUIRE_ARGUMENT(corners || !capacity, LUM_ERROR_INVALID);
    lum_path_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return lum_error_status();
    if (!lum_check_vector(".from", own.from, LUM_PHYSICS_EXTENT) ||
        !lum_check_vector(".to", own.to, LUM_PHYSICS_EXTENT))
        return lum_fail(LUM_ERROR_INVALID, "%s: %s", __func__, lum_error_message());
    lum_pathfinder *finder = begin(engine, own.mesh, __func__);
    if (!finder)
        return lum_error_status();
    *path = find_path(finder, &own, corners, capacity);
    lum_pathfinder_give_back(finder);
    return LUM_OK;
}

lum_status lum_nav_find_nearest(lum_engine *engine, lum_entity mesh, lum_vec3 point, float range, lum_vec3 *nearest)
{
    LUM_REQUIRE_ARGUMENT(nearest, LUM_ERROR_INVALID);
    if (!lum_check_vector("point", point, LUM_PHYSICS_EXTENT) || !lum_check_number("range", range, 0, INFINITY))
        return lum_fail(LUM_ERROR_INVALID, "%s: %s", __func__, lum_error_message());
    lum_pathfinder *finder = begin(engine, mesh, __func__);
    if (!finder)
        return lum_error_status();
    const lum_nav_point found = lum_pathfinder_nearest(finder, point, range);
    lum_pathfinder_give_back(finder);
    if (!found.polygon)
        return lum_fail_plain(LUM_ERROR_NOT_FOUND, "lum_nav_find_nearest: no part of the mesh is within the range");
    *nearest = found.position;
    return LUM_OK;
}

static void draw_edge(void *data, lum_vec3 from, lum_vec3 to, bool is_boundary)
{
    const pen *with = data;
    with->draw_line(with->data, from, to, is_boundary ? LUM_RGB(0x00ffff) : LUM_RGB(0x106080));
}

static void draw_path(const pen *with, const lum_navigation *navigation, lum_entity entity, const lum_nav_agent *agent)
{
    const lum_color color = agent->status == LUM_NAV_UNREACHABLE ? LUM_RGB(0xff2020) : LUM_RGB(0xffa000);
    lum_vec3 from = lum_crowd_feet_of(navigation, entity);
    for (uint32_t i = 0; i < LUM_MIN(agent->corner_count, LUM_NAV_AGENT_CORNERS); from = agent->corners[i++])
        with->draw_line(with->data, from, agent->corners[i], color);
}

lum_status lum_navigation_outline(lum_engine *engine, const char *function, lum_physics_draw_line *draw_line,
                                  void *data)
{
    const lum_navigation *navigation = lum_subsystem_require(engine, &lum_navigation_subsystem, function);
    if (!navigation || lum_caller_require_main(navigation->source.world, function) != LUM_OK)
        return lum_error_status();
    const lum_world *world = navigation->source.world;
    pen with = { draw_line, data };
    for (size_t i = 0; i < navigation->mesh_count; i++)
        if (navigation->meshes[i]->graph)
            navigation->source.driver->visit_edges(navigation->meshes[i]->graph, draw_edge, &with);
    for (size_t i = 0; i < lum_world_table_count(world); i++) {
        lum_table *table = lum_world_table_in_order(world, i);
        const lum_nav_agent *agents = lum_table_values(table, LUM_NAV_AGENT);
        for (uint32_t row = 0; agents && row < table->count; row++)
            draw_path(&with, navigation, lum_table_entities(table)[row], &agents[row]);
    }
    return LUM_OK;
}
