/* The navigation driver's table, and its graph of tiles, on Detour. A lum_nav_graph is a dtNavMesh.
 *
 * Detour's history could show in two ways. A search breaks ties by the order of a polygon's links, which follows the
 * order in which its neighbours came, so they are sorted. And when a tile runs out of links the last neighbours go
 * without, so each gets room for all that it can have. */
#include "drivers/recast/recast.h"

#include <DetourNavMesh.h>
#include <RecastAlloc.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <tuple>

static_assert(DT_NAVMESH_VERSION == 7, "copy_tile knows the layout of a tile");
static_assert(sizeof(dtPolyRef) == sizeof(uint32_t), "lum_nav_point holds one");

namespace recast
{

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

lum_nav_graph *create_graph(float cell_size, uint32_t tile_count)
{
    return unless_out_of_memory([&] {
        const float side = float{ LUM_TILE_CELLS } * cell_size;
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
    const size_t links =
        sizeof *header + size_t(header->vertCount) * sizeof(lum_vec3) + size_t(header->polyCount) * sizeof(dtPoly);
    const size_t room = size_t(header->maxLinkCount) * sizeof(dtLink);
    size = data.size + room;
    auto *copy = static_cast<dtMeshHeader *>(unless_out_of_memory([&] { return dtAlloc(size, DT_ALLOC_PERM); }));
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
        dtFree(tile);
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
