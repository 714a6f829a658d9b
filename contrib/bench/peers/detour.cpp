/* The least that Detour needs for a path's corners, with one query object that is no larger than the level calls for.
 */
#include "detour.h"

#include <DetourNavMeshQuery.h>

namespace
{

constexpr int most_nodes = 4096, most_polygons = 512;

double find_path(const dtNavMeshQuery &query, const lum_vec3 (&ends)[2])
{
    static const dtQueryFilter filter;
    const float reach[] = { 0.1f, 0.3f, 0.1f };
    dtPolyRef polygons[2], corridor[most_polygons];
    lum_vec3 points[2], corners[most_polygons];
    int length, count;
    for (int i = 0; i < 2; i++)
        query.findNearestPoly(&ends[i].x, reach, &filter, &polygons[i], &points[i].x);
    if (query.findPath(polygons[0], polygons[1], &points[0].x, &points[1].x, &filter, corridor, &length,
                       most_polygons) != DT_SUCCESS)
        return -1e9;
    query.findStraightPath(&points[0].x, &points[1].x, corridor, length, &corners->x, nullptr, nullptr, &count,
                           most_polygons);
    double sum = 0;
    for (int i = 1; i < count; i++)
        sum += lum_vec3_distance(corners[i - 1], corners[i]);
    return sum;
}

} // namespace

double detour_find_paths(const void *mesh, const lum_vec3 (*ends)[2], size_t count)
{
    static dtNavMeshQuery query;
    if (!query.getAttachedNavMesh())
        query.init(static_cast<const dtNavMesh *>(mesh), most_nodes);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += find_path(query, ends[i]);
    return sum;
}
