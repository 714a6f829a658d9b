/* Puts points on a mesh, has the driver find the path between them, and straightens that. */
#include "navigation/pathfinder.h"

enum {
    REACH_IN_RADII = 4, /* sideways; up and down it is the agent's height */
    MAX_RANGE_IN_TILES = 32,
};

/* Each thread starts at its own, whose memory is in its cache. */
lum_pathfinder *lum_pathfinder_take(lum_pathfinder *all, const lum_navigation_driver *driver, const lum_navmesh *mesh)
{
    unsigned index = (unsigned)(lum_worker_index() + 1), steps = 0;
    while (!lum_spinlock_try(&all[index % LUM_MAX_PATHFINDERS].lock)) {
        lum_back_off(&steps);
        index++;
    }
    lum_pathfinder *finder = &all[index % LUM_MAX_PATHFINDERS];
    finder->driver = driver;
    finder->mesh = mesh;
    if (!finder->searcher && !(finder->searcher = driver->create_searcher())) {
        lum_pathfinder_give_back(finder);
        return NULL;
    }
    driver->select_graph(finder->searcher, mesh->graph);
    return finder;
}

void lum_pathfinder_give_back(lum_pathfinder *finder)
{
    lum_spinlock_unlock(&finder->lock);
}

void lum_pathfinders_free(lum_pathfinder *all)
{
    for (lum_pathfinder *finder = all; finder < all + LUM_MAX_PATHFINDERS; finder++)
        if (finder->searcher)
            finder->driver->destroy_searcher(finder->searcher);
}

static float level_distance(lum_vec3 a, lum_vec3 b)
{
    b.y = a.y;
    return lum_vec3_distance(a, b);
}

static lum_nav_point find_in_box(const lum_pathfinder *finder, lum_vec3 point, float half_width, float half_height)
{
    return finder->driver->find_nearest(finder->searcher, point, lum_vec3_make(half_width, half_height, half_width));
}

static lum_nav_point find_in_cylinder(const lum_pathfinder *finder, lum_vec3 point, float radius, float half_height)
{
    const lum_nav_point found = find_in_box(finder, point, radius, half_height);
    const bool is_within =
        level_distance(found.position, point) <= radius && fabsf(found.position.y - point.y) <= half_height;
    return is_within ? found : (lum_nav_point){ 0 };
}

/* The box grows until it has a point, so that the cost follows the distance. */
lum_nav_point lum_pathfinder_nearest(const lum_pathfinder *finder, lum_vec3 point, float range)
{
    range = lum_min(range, MAX_RANGE_IN_TILES * LUM_TILE_CELLS * finder->mesh->settings.cell_size);
    for (float reach = lum_min(finder->mesh->settings.height, range);;) {
        const lum_nav_point found = find_in_box(finder, point, reach, reach);
        if (found.polygon && lum_vec3_distance(found.position, point) <= reach)
            return found;
        if (reach >= range)
            return (lum_nav_point){ 0 };
        reach = lum_min(2 * reach, range);
    }
}

/* Most points are on the mesh already, and a small box finds those sooner. */
lum_nav_point lum_pathfinder_locate(const lum_pathfinder *finder, lum_vec3 point)
{
    const lum_nav_mesh *settings = &finder->mesh->settings;
    const lum_nav_point near = find_in_cylinder(finder, point, settings->cell_size, settings->step_height);
    if (near.polygon)
        return near;
    return find_in_cylinder(finder, point, REACH_IN_RADII * lum_max(settings->radius, settings->cell_size),
                            settings->height);
}

static bool is_tile_corner(const lum_navmesh *mesh, lum_vec3 point)
{
    const float scale = 1 / mesh->settings.cell_size;
    return lrintf(point.x * scale) % LUM_TILE_CELLS == 0 && lrintf(point.z * scale) % LUM_TILE_CELLS == 0;
}

/* The search measures between the middles of edges, so it may pass on the wrong side of a corner of tiles in open
 * ground. The path then bends there, with nothing in its way. */
static void straighten(const lum_pathfinder *finder, lum_corner_list *path)
{
    uint32_t kept = 1;
    for (uint32_t i = 1; i < path->count; i++) {
        const lum_vec3 corner = path->corners[i];
        if (i + 1 < path->count && is_tile_corner(finder->mesh, corner)) {
            const lum_vec3 before = path->corners[kept - 1], after = path->corners[i + 1];
            const lum_nav_point from = lum_pathfinder_locate(finder, before);
            if (from.polygon && lum_pathfinder_is_clear(finder, from, after))
                continue;
        }
        path->corners[kept++] = corner;
    }
    path->count = kept;
}

lum_corner_list lum_pathfinder_search(const lum_pathfinder *finder, lum_nav_point from, lum_vec3 to)
{
    const lum_nav_point goal = lum_pathfinder_locate(finder, to);
    const lum_nav_point end = goal.polygon ? goal : lum_pathfinder_nearest(finder, to, INFINITY);
    lum_corner_list path = finder->driver->find_path(finder->searcher, from, end.polygon ? end : from);
    path.is_complete &= goal.polygon != 0;
    straighten(finder, &path);
    return path;
}

float lum_path_length(const lum_vec3 *corners, uint32_t count)
{
    float length = 0;
    for (uint32_t i = 1; i < count; i++)
        length += lum_vec3_distance(corners[i - 1], corners[i]);
    return length;
}
