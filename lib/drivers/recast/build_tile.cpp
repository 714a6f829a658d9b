/* Builds one tile with Recast: rasterizes its triangles into voxels, keeps those on which an agent can stand, and
 * outlines them with convex polygons. The caller says which triangles are walkable, since Recast would use cosf. */
#include "drivers/recast/recast.h"

#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <Recast.h>

#include <algorithm>
#include <new>

namespace recast
{
namespace
{

/* In cells. */
constexpr int least_island_area = 16, merged_region_area = 400;
constexpr float outline_error = 1.3f, height_sample_distance = 8, height_error = 1;

using Heightfield = Owned<rcHeightfield, rcFreeHeightField>;

class TileBuilder
{
  public:
    explicit TileBuilder(const lum_tile_input &given) : input(given), grid(given.grid)
    {
    }

    bool build(lum_tile_data &data)
    {
        return find_floor() && find_polygons() && (!polygons->npolys || pack(data));
    }

  private:
    const lum_tile_input &input;
    const lum_voxel_grid &grid;
    rcContext context{ false };
    const Owned<rcCompactHeightfield, rcFreeCompactHeightfield> floor{ rcAllocCompactHeightfield() };
    const Owned<rcPolyMesh, rcFreePolyMesh> polygons{ rcAllocPolyMesh() };
    const Owned<rcPolyMeshDetail, rcFreePolyMeshDetail> heights{ rcAllocPolyMeshDetail() };

    /* Of the cells from (x, z) on, counted from the border's corner. */
    Heightfield create_heightfield(int x, int z, int width, int depth)
    {
        const auto edge = [&](int cell) { return static_cast<float>(cell - grid.border) * grid.cell_size; };
        const float low[] = { edge(x), input.bottom, edge(z) };
        const float high[] = { edge(x + width), input.bottom + float{ LUM_TILE_LEVELS } * grid.cell_height,
                               edge(z + depth) };
        Heightfield field(rcAllocHeightfield());
        rcCreateHeightfield(&context, *field, width, depth, low, high, grid.cell_size, grid.cell_height);
        return field;
    }

    void rasterize(const lum_tile_triangle &triangle, rcHeightfield &field)
    {
        rcRasterizeTriangle(&context, &triangle.corners[0].x, &triangle.corners[1].x, &triangle.corners[2].x,
                            triangle.is_walkable ? RC_WALKABLE_AREA : RC_NULL_AREA, field, grid.step_height);
    }

    /* One span from the lowest of a column to its highest. rcAddSpan would let it make a taller one walkable. */
    void add_column(rcHeightfield &field, int x, int z, const rcSpan *lowest)
    {
        const rcSpan *highest = lowest;
        while (highest->next)
            highest = highest->next;
        bool is_buried = false;
        for (const rcSpan *span = field.spans[x + z * field.width]; span; span = span->next)
            is_buried |= span->smin <= highest->smax && span->smax > highest->smax + grid.step_height;
        rcAddSpan(&context, field, x, z, lowest->smin, highest->smax, is_buried ? RC_NULL_AREA : highest->area,
                  grid.step_height);
    }

    /* Recast rasterizes surfaces alone, which would leave a floor to stand on inside every tall box. */
    void add_solid(rcHeightfield &field, const lum_tile_triangle *first, const lum_tile_triangle *end)
    {
        const auto cell_of = [&](float coordinate) {
            return std::clamp(static_cast<int>((coordinate - field.bmin[0]) / field.cs), 0, field.width - 1);
        };
        int left = field.width, right = 0, back = field.width, front = 0;
        for (const lum_tile_triangle *triangle = first; triangle < end; triangle++) {
            for (const lum_vec3 &corner : triangle->corners) {
                left = std::min(left, cell_of(corner.x)), right = std::max(right, cell_of(corner.x));
                back = std::min(back, cell_of(corner.z)), front = std::max(front, cell_of(corner.z));
            }
        }
        const Heightfield shell = create_heightfield(left, back, right - left + 1, front - back + 1);
        std::for_each(first, end, [&](const lum_tile_triangle &triangle) { rasterize(triangle, *shell); });
        for (int z = 0; z < shell->height; z++)
            for (int x = 0; x < shell->width; x++)
                if (const rcSpan *lowest = shell->spans[x + z * shell->width])
                    add_column(field, left + x, back + z, lowest);
    }

    void add_triangles(rcHeightfield &field)
    {
        const lum_tile_triangle *const end = input.triangles + input.triangle_count;
        for (const lum_tile_triangle *triangle = input.triangles; triangle < end; triangle++)
            if (!triangle->solid)
                rasterize(*triangle, field);
        for (const lum_tile_triangle *first = input.triangles, *next; first < end; first = next) {
            next = std::find_if(first, end, [&](const lum_tile_triangle &t) { return t.solid != first->solid; });
            if (first->solid)
                add_solid(field, first, next);
        }
    }

    bool find_floor()
    {
        const int side = LUM_TILE_CELLS + 2 * grid.border;
        const Heightfield field = create_heightfield(0, 0, side, side);
        add_triangles(*field);
        rcFilterLowHangingWalkableObstacles(&context, grid.step_height, *field);
        rcFilterLedgeSpans(&context, grid.height, grid.step_height, *field);
        rcFilterWalkableLowHeightSpans(&context, grid.height, *field);
        return rcBuildCompactHeightfield(&context, grid.height, grid.step_height, *field, *floor) &&
               rcErodeWalkableArea(&context, grid.radius, *floor);
    }

    /* Of connected cells along X. The first in the tile always starts one. */
    int count_runs(int z) const
    {
        int runs = 0;
        for (int x = grid.border; x < floor->width - grid.border; x++) {
            const rcCompactCell *cell = &floor->cells[x + z * floor->width];
            for (int i = cell->index; i < cell->index + cell->count; i++) {
                const int left = rcGetCon(floor->spans[i], 0);
                runs += floor->areas[i] &&
                        (x == grid.border || left == RC_NOT_CONNECTED || !floor->areas[cell[-1].index + left]);
            }
        }
        return runs;
    }

    /* Layers are the faster way, but Recast overruns an array if a row has as many runs as cells, as storeys can. */
    bool find_regions()
    {
        for (int z = grid.border; z < floor->height - grid.border; z++)
            if (count_runs(z) >= floor->width)
                return rcBuildDistanceField(&context, *floor) &&
                       rcBuildRegions(&context, *floor, grid.border, least_island_area, merged_region_area);
        return rcBuildLayerRegions(&context, *floor, grid.border, least_island_area);
    }

    bool find_polygons()
    {
        const Owned<rcContourSet, rcFreeContourSet> outlines(rcAllocContourSet());
        return find_regions() && rcBuildContours(&context, *floor, outline_error, 0, *outlines) &&
               rcBuildPolyMesh(&context, *outlines, DT_VERTS_PER_POLYGON, *polygons) &&
               rcBuildPolyMeshDetail(&context, *polygons, *floor, height_sample_distance * grid.cell_size,
                                     height_error * grid.cell_size, *heights);
    }

    bool pack(lum_tile_data &data)
    {
        /* Recast lifts the detail a cell above the polygons. */
        for (int i = 0; i < heights->nverts; i++)
            heights->verts[3 * i + 1] -= grid.cell_height;
        std::fill_n(polygons->flags, polygons->npolys, 1);

        dtNavMeshCreateParams tile = {};
        tile.verts = polygons->verts, tile.vertCount = polygons->nverts;
        tile.polys = polygons->polys, tile.polyCount = polygons->npolys, tile.nvp = polygons->nvp;
        tile.polyFlags = polygons->flags, tile.polyAreas = polygons->areas;
        tile.detailMeshes = heights->meshes;
        tile.detailVerts = heights->verts, tile.detailVertsCount = heights->nverts;
        tile.detailTris = heights->tris, tile.detailTriCount = heights->ntris;
        rcVcopy(tile.bmin, polygons->bmin);
        rcVcopy(tile.bmax, polygons->bmax);
        tile.walkableClimb = static_cast<float>(grid.step_height) * grid.cell_height;
        tile.cs = grid.cell_size, tile.ch = grid.cell_height;
        tile.buildBvTree = true;

        unsigned char *bytes;
        int size;
        if (!dtCreateNavMeshData(&tile, &bytes, &size))
            return false;
        data = { bytes, static_cast<uint32_t>(size), static_cast<uint32_t>(polygons->npolys) };
        return true;
    }
};

} // namespace

lum_status build_tile(const lum_tile_input *input, lum_tile_data *data)
{
    *data = {};
    try {
        return TileBuilder(*input).build(*data) ? LUM_OK : host->fail(LUM_ERROR_LIMIT, "a tile is too intricate");
    } catch (const std::bad_alloc &) {
        return host->fail(LUM_ERROR_NO_MEMORY, "out of memory for a tile of a navigation mesh");
    }
}

} // namespace recast
