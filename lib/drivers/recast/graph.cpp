/* The navigation driver's table, and its graph and searches, on Detour. A lum_nav_graph is a dtNavMesh.
 *
 * Detour's history could show in two ways. A search breaks ties by the order of a polygon's links, which follows the
 * order in which its neighbours came, so they are sorted. And when a tile runs out of links the last neighbours go
 * without, so each gets room for all that it can have. */
#include "drivers/recast/recast.h"

#include <DetourCommon.h>
#include <DetourNavMeshQuery.h>
#include <DetourNode.h>
#include <RecastAlloc.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <new>
#include <tuple>

static_assert(DT_NAVMESH_VERSION == 7, "copy_tile knows the layout of a tile");
static_assert(sizeof(dtPolyRef) == sizeof(uint32_t), "lum_nav_point holds one");

struct lum_nav_searcher {
    dtNavMeshQuery query;
    dtQueryFilter filter;
    dtPolyRef corridor[LUM_MAX_SEARCH_NODES];
    lum_vec3 corners[LUM_MAX_PATH_CORNERS];
};

namespace recast
{

const lum_driver_host *host;

namespace
{

constexpr int most_links_of_edge = 4; /* as in dtNavMesh::connectExtLinks */

dtNavMesh *mesh_of(lum_nav_graph *graph)
{
    return reinterpret_cast<dtNavMesh *>(graph);
}

const dtNavMesh *mesh_of(const lum_nav_graph *graph)
{
    return reinterpret_cast<const dtNavMesh *>(graph);
}

lum_vec3 vector_at(const float *xyz)
{
    return { xyz[0], xyz[1], xyz[2] };
}

template <typename Work> auto unless_out_of_memory(Work work) -> decltype(work())
{
    try {
        return work();
    } catch (const std::bad_alloc &) {
        host->fail(LUM_ERROR_NO_MEMORY, "out of memory for a navigation mesh");
        return {};
    }
}

lum_nav_graph *create_graph(float cell_size, uint32_t tile_count)
{
    return unless_out_of_memory([&] {
        const float side = LUM_TILE_CELLS * cell_size;
        const dtNavMeshParams layout = {
            {}, side, side, static_cast<int>(tile_count), static_cast<int>(LUM_GRAPH_POLYGONS / tile_count)
        };

        /* If `init` throws, the destructor must not run: it would walk tiles that are not there. */
        Owned<void, dtFree> mesh(dtAllocNavMesh());
        static_cast<dtNavMesh *>(mesh.get())->init(&layout);
        return static_cast<lum_nav_graph *>(mesh.release());
    });
}

void destroy_graph(lum_nav_graph *graph)
{
    dtFreeNavMesh(mesh_of(graph));
}

/* A tile is its header, vertices, polygons, links, detail meshes, detail vertices, and more that holds no position.
 * Detour allows for three links to an edge on the border, so twice as many are enough. */
dtMeshHeader *copy_tile(const lum_tile_data &data, size_t &size)
{
    const auto *header = static_cast<const dtMeshHeader *>(data.bytes);
    const size_t links = sizeof *header + header->vertCount * sizeof(lum_vec3) + header->polyCount * sizeof(dtPoly);
    const size_t room = header->maxLinkCount * sizeof(dtLink);
    size = data.size + room;
    auto *copy = static_cast<dtMeshHeader *>(host->allocate(1, size, "a tile of a navigation mesh"));
    if (!copy)
        return nullptr;
    std::memcpy(copy, header, links);
    std::memcpy(reinterpret_cast<char *>(copy) + links + room, reinterpret_cast<const char *>(header) + links,
                data.size - links);
    copy->maxLinkCount *= 2;
    return copy;
}

/* By whole cells, so that two tiles agree on their border to the last bit. */
void move_tile(dtMeshHeader *header, float cell_size, int32_t x, int32_t z)
{
    const auto move = [&](float *points, int count, auto snap) {
        for (float *point = points; point < points + ptrdiff_t{ 3 } * count; point += 3) {
            point[0] = (snap(point[0] / cell_size) + static_cast<float>(x * LUM_TILE_CELLS)) * cell_size;
            point[2] = (snap(point[2] / cell_size) + static_cast<float>(z * LUM_TILE_CELLS)) * cell_size;
        }
    };
    const auto to_cell = [](float cells) { return std::round(cells); };
    auto *vertices = reinterpret_cast<float *>(header + 1);
    auto *polygons = reinterpret_cast<dtPoly *>(vertices + ptrdiff_t{ 3 } * header->vertCount);
    auto *links = reinterpret_cast<dtLink *>(polygons + header->polyCount);
    auto *details = reinterpret_cast<dtPolyDetail *>(links + header->maxLinkCount);
    header->x = x, header->y = z;
    move(header->bmin, 1, to_cell);
    move(header->bmax, 1, to_cell);
    move(vertices, header->vertCount, to_cell);
    move(reinterpret_cast<float *>(details + header->detailMeshCount), header->detailVertCount,
         [](float cells) { return cells; });
}

void sort_links(const dtNavMesh &mesh, const dtMeshTile *tile)
{
    for (int i = 0; tile && i < tile->header->polyCount; i++) {
        unsigned links[DT_VERTS_PER_POLYGON * most_links_of_edge], count = 0;
        for (unsigned link = tile->polys[i].firstLink; link != DT_NULL_LINK; link = tile->links[link].next)
            links[count++] = link;
        const auto key = [&](unsigned link) {
            return std::tuple(tile->links[link].edge, mesh.decodePolyIdPoly(tile->links[link].ref));
        };
        std::sort(links, links + count, [&](unsigned a, unsigned b) { return key(a) < key(b); });
        unsigned *next = &tile->polys[i].firstLink;
        for (unsigned j = 0; j < count; next = &tile->links[links[j++]].next)
            *next = links[j];
        *next = DT_NULL_LINK;
    }
}

lum_status set_tile(lum_nav_graph *graph, const lum_voxel_grid *grid, int32_t x, int32_t z, const lum_tile_data *data)
{
    dtNavMesh &mesh = *mesh_of(graph);
    if (const dtTileRef old = mesh.getTileRefAt(x, z, 0))
        mesh.removeTile(old, nullptr, nullptr);
    if (!data)
        return LUM_OK;
    size_t size;
    dtMeshHeader *tile = copy_tile(*data, size);
    if (!tile)
        return LUM_ERROR_NO_MEMORY;
    move_tile(tile, grid->cell_size, x, z);
    if (dtStatusFailed(mesh.addTile(reinterpret_cast<unsigned char *>(tile), static_cast<int>(size), DT_TILE_FREE_DATA,
                                    0, nullptr))) {
        host->release(tile);
        return host->fail(LUM_ERROR_LIMIT, "a navigation mesh has no room for a tile");
    }
    for (const auto &[dx, dz] : { std::pair(0, 0), { -1, 0 }, { 1, 0 }, { 0, -1 }, { 0, 1 } })
        sort_links(mesh, mesh.getTileAt(x + dx, z + dz, 0));
    return LUM_OK;
}

void visit_polygon(const dtMeshTile &tile, const dtPoly &polygon, lum_graph_edge_visitor *visit, void *data)
{
    unsigned linked = 0;
    for (unsigned link = polygon.firstLink; link != DT_NULL_LINK; link = tile.links[link].next)
        linked |= 1u << tile.links[link].edge;
    const auto corner = [&](int i) {
        return vector_at(&tile.verts[size_t{ 3 } * polygon.verts[i % polygon.vertCount]]);
    };
    for (int edge = 0; edge < polygon.vertCount; edge++)
        visit(data, corner(edge), corner(edge + 1), !(linked & 1u << edge));
}

void visit_edges(const lum_nav_graph *graph, lum_graph_edge_visitor *visit, void *data)
{
    for (int i = 0; i < mesh_of(graph)->getMaxTiles(); i++) {
        const dtMeshTile &tile = *mesh_of(graph)->getTile(i);
        for (int j = 0; tile.header && j < tile.header->polyCount; j++)
            visit_polygon(tile, tile.polys[j], visit, data);
    }
}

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
    if (searcher->query.getAttachedNavMesh() != mesh_of(graph))
        searcher->query.init(mesh_of(graph), LUM_MAX_SEARCH_NODES);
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

/* Detour picks the end of a partial path by the middle of a polygon's edge, which may be metres from the best. */
lum_nav_point nearest_visited(const dtNavMeshQuery &query, lum_nav_point from, lum_vec3 goal, float tile_side)
{
    const dtNodePool &nodes = *query.getNodePool();
    lum_nav_point best = from;
    float least = INFINITY;
    for (int i = 1; i <= nodes.getNodeCount(); i++) {
        const dtNode &node = *nodes.getNodeAtIdx(i);
        lum_nav_point point = { {}, node.id };
        if (dtVdist2D(node.pos, &goal.x) - 1.5f * tile_side > least)
            continue;
        query.closestPointOnPoly(node.id, &goal.x, &point.position.x, nullptr);
        if (const float distance = lum_vec3_distance(point.position, goal); distance < least)
            best = point, least = distance;
    }
    return best;
}

lum_corner_list find_path(lum_nav_searcher *searcher, lum_nav_point from, lum_nav_point to)
{
    const dtNavMeshQuery &query = searcher->query;
    int length = 0, count = 0;
    query.findPath(from.polygon, to.polygon, &from.position.x, &to.position.x, &searcher->filter, searcher->corridor,
                   &length, LUM_MAX_SEARCH_NODES);
    const int cost = from.polygon == to.polygon ? 1 : query.getNodePool()->getNodeCount();
    const bool is_reached = searcher->corridor[length - 1] == to.polygon;
    if (!is_reached) {
        to = nearest_visited(query, from, to.position, query.getAttachedNavMesh()->getParams()->tileWidth);
        query.getPathFromDijkstraSearch(to.polygon, searcher->corridor, &length, LUM_MAX_SEARCH_NODES);
    }
    query.findStraightPath(&from.position.x, &to.position.x, searcher->corridor, length, &searcher->corners->x, nullptr,
                           nullptr, &count, LUM_MAX_PATH_CORNERS);
    return { searcher->corners, static_cast<uint32_t>(count), static_cast<uint32_t>(cost),
             is_reached && count < LUM_MAX_PATH_CORNERS };
}

/* In places neither library looks at what it is given, so running out has to be an exception. */
template <typename Hint> void *allocate_or_throw(size_t size, Hint)
{
    void *memory = std::malloc(size);
    if (!memory)
        throw std::bad_alloc();
    return memory;
}

lum_status start(const lum_driver_host *given)
{
    host = given;
    rcAllocSetCustom(allocate_or_throw<rcAllocHint>, std::free);
    dtAllocSetCustom(allocate_or_throw<dtAllocHint>, std::free);
    return LUM_OK;
}

} // namespace
} // namespace recast

extern "C" LUM_DRIVER_EXPORT const lum_navigation_driver lum_driver_table = {
    LUM_DRIVER_HEADER(lum_navigation_driver, LUM_NAVIGATION_DRIVER_VERSION, recast::start),
    recast::build_tile,
    recast::create_graph,
    recast::destroy_graph,
    recast::create_searcher,
    recast::destroy_searcher,
    recast::set_tile,
    recast::visit_edges,
    recast::select_graph,
    recast::find_nearest,
    recast::is_clear,
    recast::find_path,
};
