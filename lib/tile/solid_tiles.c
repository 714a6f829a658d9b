/* Compares the changed parts of a map with the bits that stand for them. */
#include "tile/solid_tiles.h"

#include "tile/tile_view.h"
#include "world/buffer.h"
#include "world/checkpoint.h"

enum {
    CHUNK_TILES = LUM_CHUNK_BYTES / sizeof(lum_tile)
};

_Static_assert(CHUNK_TILES % 64 == 0, "a chunk has whole words of bits");

static const char what[] = "the solid tiles of a map";

typedef struct scan {
    lum_solid_tiles *solid;
    lum_tile_view view;
    lum_cell_visitor *visit; /* NULL once it has heard enough */
    void *data;
} scan;

static size_t chunk_count(const lum_solid_tiles *solid)
{
    return (solid->cell_count + CHUNK_TILES - 1) / CHUNK_TILES;
}

/* `changed` gets the bits, as in chunk_types, of the types that differ. Returns false after lum_fail. */
static bool read_types(const scan *self, uint64_t *changed)
{
    lum_vector *known = &self->solid->type_is_solid;
    const size_t old_count = known->length, count = self->view.type_count;
    if (!lum_vector_reserve(known, count, what))
        return false;
    bool *is_solid = LUM_ITEMS(known, bool);

    /* Downward, since the first type stands for those that are missing. */
    for (size_t i = LUM_MAX(old_count, count); i--;) {
        const bool was_solid = is_solid[i < old_count ? i : 0];
        is_solid[i] = self->view.types[i < count ? i : 0].flags & LUM_TILE_SOLID;
        if (is_solid[i] != was_solid)
            *changed |= i ? UINT64_C(1) << i % 64 : UINT64_MAX;
    }
    known->length = count;
    return true;
}

static void report(scan *self, size_t word, uint64_t changed)
{
    const uint32_t width = self->view.map->width;
    for (; changed && self->visit; changed &= changed - 1) {
        const size_t index = 64 * word + (size_t)__builtin_ctzll(changed);
        if (!self->visit(self->data, (lum_cell){ (int32_t)(index % width), (int32_t)(index / width) }))
            self->visit = NULL;
    }
}

static void read_chunk(scan *self, size_t chunk)
{
    lum_solid_tiles *solid = self->solid;
    const bool *is_solid = LUM_ITEMS(&solid->type_is_solid, bool);
    const size_t end = LUM_MIN((chunk + 1) * CHUNK_TILES, solid->cell_count);
    uint64_t types = 0;
    for (size_t first = chunk * CHUNK_TILES; first < end; first += 64) {
        uint64_t bits = 0;
        for (size_t i = LUM_MIN(first + 64, end); i-- > first;) {
            const lum_tile tile = self->view.tiles[i];
            bits = 2 * bits + is_solid[lum_tile_type_index(tile, self->view.type_count)];
            types |= UINT64_C(1) << tile % 64;
        }
        uint64_t *known = &lum_bitset_words(&solid->cells)[first / 64];
        report(self, first / 64, *known ^ bits);
        *known = bits;
    }
    LUM_ITEMS(&solid->chunk_types, uint64_t)[chunk] = types;
}

/* Returns false after lum_fail. */
static bool start_over(lum_solid_tiles *solid, size_t cell_count)
{
    lum_solid_tiles_free(solid);
    solid->cell_count = cell_count;
    return lum_bitset_reserve(&solid->cells, cell_count, what) &&
           lum_vector_reserve(&solid->chunk_types, chunk_count(solid) * sizeof(uint64_t), what);
}

lum_status lum_solid_tiles_update(lum_solid_tiles *solid, const lum_world *world, const lum_tile_map *map,
                                  uint64_t since, lum_cell_visitor *visit, void *data)
{
    scan self = { solid, .visit = visit, .data = data };
    const size_t cell_count = (size_t)map->width * map->height;
    if (lum_tile_view_open(&self.view, world, map) != LUM_OK ||
        (cell_count != solid->cell_count && !start_over(solid, cell_count)))
        return lum_error_status();
    const lum_buffer_body *tiles = lum_buffer_find(world, lum_world_type(world, LUM_TILES), map->tiles);
    const lum_buffer_body *types = lum_buffer_find(world, lum_world_type(world, LUM_TILE_TYPES), map->types);
    uint64_t changed_types = 0;
    if ((map->types.id != solid->types.id || lum_buffer_changed_since(types, since)) &&
        !read_types(&self, &changed_types))
        return lum_error_status();

    const size_t end = chunk_count(solid);
    since = map->tiles.id == solid->tiles.id ? since : 0;
    for (size_t chunk = 0; (chunk = lum_buffer_next_changed(tiles, since, chunk, end)) < end; chunk++)
        read_chunk(&self, chunk);
    for (size_t chunk = 0; since && changed_types && chunk < end; chunk++)
        if (LUM_ITEMS(&solid->chunk_types, uint64_t)[chunk] & changed_types)
            read_chunk(&self, chunk);
    solid->tiles = map->tiles;
    solid->types = map->types;
    return LUM_OK;
}

void lum_solid_tiles_free(lum_solid_tiles *solid)
{
    lum_vector_free(&solid->cells.words);
    lum_vector_free(&solid->type_is_solid);
    lum_vector_free(&solid->chunk_types);
    *solid = (lum_solid_tiles){ 0 };
}
