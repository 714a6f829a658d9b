/* Searches a graph with Detour.
 *
 * A search for a goal that cannot be reached visits all that can. Most such goals are on a small island, such as the
 * top of a crate, so that case is found first, and the search goes to the nearest point beside the island. */
#include "drivers/recast/recast.h"

#include <DetourCommon.h>
#include <DetourNavMeshQuery.h>
#include <DetourNode.h>

#include <algorithm>
#include <cmath>

struct lum_nav_searcher {
    dtNavMeshQuery query;
    dtQueryFilter filter;
    dtPolyRef corridor[LUM_MAX_SEARCH_NODES];
    lum_vec3 corners[LUM_MAX_PATH_CORNERS];
};

namespace recast
{
namespace
{

constexpr int largest_island = 24; /* in polygons */

/* Whether `goal` is on a small island that `start` is not on. */
bool is_cut_off(const dtNavMesh &mesh, dtPolyRef goal, dtPolyRef start)
{
    dtPolyRef island[largest_island] = { goal }, *end = island + 1;
    for (const dtPolyRef *next = island; next < end; next++) {
        if (*next == start)
            return false;
        const dtMeshTile *tile;
        const dtPoly *polygon;
        mesh.getTileAndPolyByRefUnsafe(*next, &tile, &polygon);
        for (unsigned link = polygon->firstLink; link != DT_NULL_LINK; link = tile->links[link].next) {
            if (std::find(island, end, tile->links[link].ref) != end)
                continue;
            if (end == island + largest_island)
                return false;
            *end++ = tile->links[link].ref;
        }
    }
    return true;
}

/* Finds the nearest point to a goal that is not cut off, if one is within a tile's side; or else gives the goal. */
class OffIslandSearch final : dtPolyQuery
{
  public:
    OffIslandSearch(const lum_nav_searcher &with, dtPolyRef from, lum_nav_point to)
        : searcher(with), mesh(*with.query.getAttachedNavMesh()), start(from), goal(to.position), best(to)
    {
    }

    lum_nav_point find()
    {
        const lum_vec3 reach = { least, least, least };
        searcher.query.queryPolygons(&goal.x, &reach.x, &searcher.filter, this);
        return best;
    }

  private:
    const lum_nav_searcher &searcher;
    const dtNavMesh &mesh;
    const dtPolyRef start;
    const lum_vec3 goal;
    lum_nav_point best;
    float least = mesh.getParams()->tileWidth;

    void process(const dtMeshTile *, dtPoly **, dtPolyRef *polygons, int count) override
    {
        for (int i = 0; i < count; i++) {
            lum_nav_point point = { {}, polygons[i] };
            searcher.query.closestPointOnPoly(point.polygon, &goal.x, &point.position.x, nullptr);
            const float distance = lum_vec3_distance(point.position, goal);
            if (distance < least && !is_cut_off(mesh, point.polygon, start))
                best = point, least = distance;
        }
    }
};

/* Detour picks the end of a partial path by the middle of a polygon's edge, which may be metres from the best. */
lum_nav_point nearest_visited(const dtNavMeshQuery &query, lum_nav_point from, lum_vec3 goal)
{
    const float tile_side = query.getAttachedNavMesh()->getParams()->tileWidth;
    const dtNodePool &nodes = *query.getNodePool();
    lum_nav_point best = from;
    float least = INFINITY;
    for (int i = 1; i <= nodes.getNodeCount(); i++) {
        const dtNode &node = *nodes.getNodeAtIdx(static_cast<unsigned>(i));
        lum_nav_point point = { {}, node.id };
        if (dtVdist2D(node.pos, &goal.x) - 1.5f * tile_side > least)
            continue;
        query.closestPointOnPoly(node.id, &goal.x, &point.position.x, nullptr);
        if (const float distance = lum_vec3_distance(point.position, goal); distance < least)
            best = point, least = distance;
    }
    return best;
}

} // namespace

lum_nav_searcher *create_searcher()
{
    return unless_out_of_memory([] {
        std::unique_ptr<lum_nav_searcher> searcher(new lum_nav_searcher);
        searcher->query.init(nullptr, LUM_MAX_SEARCH_NODES);
        return searcher.release();
    });
}

void destroy_searcher(lum_nav_searcher *searcher)
{
    delete searcher;
}

void select_graph(lum_nav_searcher *searcher, const lum_nav_graph *graph)
{
    const auto *mesh = reinterpret_cast<const dtNavMesh *>(graph);
    if (searcher->query.getAttachedNavMesh() != mesh)
        searcher->query.init(mesh, LUM_MAX_SEARCH_NODES);
}

lum_nav_point find_nearest(lum_nav_searcher *searcher, lum_vec3 point, lum_vec3 reach)
{
    lum_nav_point nearest = {};
    searcher->query.findNearestPoly(&point.x, &reach.x, &searcher->filter, &nearest.polygon, &nearest.position.x);
    return nearest;
}

/* Detour's ray ignores height, so it may end on another storey. One that starts on an edge may miss its own polygon, so
 * it starts a little inside. */
bool is_clear(lum_nav_searcher *searcher, lum_nav_point from, lum_vec3 to)
{
    const dtNavMeshQuery &query = searcher->query;
    const dtMeshTile *tile;
    const dtPoly *polygon;
    query.getAttachedNavMesh()->getTileAndPolyByRefUnsafe(from.polygon, &tile, &polygon);
    lum_vec3 center, end;
    dtCalcPolyCenter(&center.x, polygon->verts, polygon->vertCount, tile->verts);
    const lum_vec3 start = lum_vec3_lerp(from.position, center, 1.0f / 256);

    float hit;
    int count;
    const dtStatus status = query.raycast(from.polygon, &start.x, &to.x, &searcher->filter, &hit, nullptr,
                                          searcher->corridor, &count, LUM_MAX_SEARCH_NODES);
    if (status != DT_SUCCESS || !count || (1 - std::min(hit, 1.0f)) * dtVdist2D(&start.x, &to.x) > 0.01f)
        return false;
    query.closestPointOnPoly(searcher->corridor[count - 1], &to.x, &end.x, nullptr);
    return std::fabs(end.y - to.y) <= 2 * tile->header->walkableClimb;
}

lum_corner_list find_path(lum_nav_searcher *searcher, lum_nav_point from, lum_nav_point to)
{
    const dtNavMeshQuery &query = searcher->query;
    const lum_nav_point goal = to;
    if (is_cut_off(*query.getAttachedNavMesh(), goal.polygon, from.polygon))
        to = OffIslandSearch(*searcher, from.polygon, goal).find();
    int length = 0, count = 0;
    query.findPath(from.polygon, to.polygon, &from.position.x, &to.position.x, &searcher->filter, searcher->corridor,
                   &length, LUM_MAX_SEARCH_NODES);
    const int cost = from.polygon == to.polygon ? 1 : query.getNodePool()->getNodeCount();
    if (searcher->corridor[length - 1] != to.polygon) {
        to = nearest_visited(query, from, goal.position);
        query.getPathFromDijkstraSearch(to.polygon, searcher->corridor, &length, LUM_MAX_SEARCH_NODES);
    }
    query.findStraightPath(&from.position.x, &to.position.x, searcher->corridor, length, &searcher->corners->x, nullptr,
                           nullptr, &count, LUM_MAX_PATH_CORNERS);
    return { searcher->corners, static_cast<uint32_t>(count), static_cast<uint32_t>(cost),
             to.polygon == goal.polygon && count < LUM_MAX_PATH_CORNERS };
}

} // namespace recast
