/* Fills an image with the mean colour of each tile in a grid of chunks, and again only when one of them has changed. */
#include "render/tile_overviews.h"

#include "asset/decode.h"
#include "render/alpha_mipmaps.h"

enum {
    SIDE = LUM_TILE_CHUNK_SIDE,
    MAX_SAMPLES_A_SIDE = 256, /* of a tile's image, for its mean */
};

typedef struct mean_color {
    bool is_known;
    uint8_t texel[4]; /* premultiplied */
} mean_color;

/* What the mean colours depend on. */
typedef struct palette_inputs {
    uint64_t set, resources;
    lum_vec2 cell_size;
    double cell_area;
} palette_inputs;

typedef struct overview {
    lum_gpu_image *image; /* or NULL */
    uint64_t grid;        /* the serial of the one that it shows, or 0 */
    palette_inputs inputs;
    lum_vector colors;      /* of mean_color, by type */
    lum_vector used_images; /* of bool, by their indices in the tileset */
} overview;

static void keep_first(lum_tile_overviews *overviews, const lum_gpu_resources *library, size_t count)
{
    for (size_t i = count; i < LUM_ITEM_COUNT(&overviews->all, overview); i++) {
        overview *own = &LUM_ITEMS(&overviews->all, overview)[i];
        library->driver->destroy_image(library->gpu, own->image);
        lum_vector_free(&own->colors);
        lum_vector_free(&own->used_images);
    }
    overviews->all.length = count * sizeof(overview);
    overviews->used = 0;
}

void lum_tile_overviews_begin(lum_tile_overviews *overviews, const lum_gpu_resources *library)
{
    keep_first(overviews, library, overviews->used);
}

void lum_tile_overviews_free(lum_tile_overviews *overviews, const lum_gpu_resources *library)
{
    keep_first(overviews, library, 0);
    lum_vector_free(&overviews->all);
}

/* Linear and premultiplied. A render texture counts as grey. */
static lum_lanes mean_of(const lum_image_data *image, lum_rectangle region)
{
    if (!image->pixels)
        return (lum_lanes){ 0.2f, 0.2f, 0.2f, 1 };
    const uint32_t left = region.width ? LUM_MIN(region.x, image->width - 1) : 0;
    const uint32_t top = region.width ? LUM_MIN(region.y, image->height - 1) : 0;
    const uint32_t width = region.width ? LUM_MIN(region.width, image->width - left) : image->width;
    const uint32_t height = region.width ? LUM_MIN(region.height, image->height - top) : image->height;
    lum_lanes sum = { 0 };
    float count = 0;
    for (uint32_t y = 0; y < height; y += (height - 1) / MAX_SAMPLES_A_SIDE + 1) {
        for (uint32_t x = 0; x < width; x += (width - 1) / MAX_SAMPLES_A_SIDE + 1) {
            const size_t index = (size_t)(top + y) * image->width + left + x;
            const float alpha = image->format == LUM_PIXEL_RGBE8 ? 1 : (float)image->pixels[4 * index + 3] / UINT8_MAX;
            sum += (lum_pixel_light(image, index) + (lum_lanes){ 0, 0, 0, 1 }) * alpha;
            count++;
        }
    }
    return sum / fmaxf(count, 1);
}

/* Its alpha is the share of a cell that the tile could cover, so a diamond that fills its cell is opaque. */
static LUM_NOINLINE void find_color(overview *own, lum_gpu_resources *library, const lum_tileset *set, uint32_t index)
{
    mean_color *color = &LUM_ITEMS(&own->colors, mean_color)[index];
    const lum_tile_look *look = lum_tileset_look(set, index, 0);
    color->is_known = true;
    if (!look)
        return;
    LUM_ITEMS(&own->used_images, bool)[look->image] = true;
    const lum_source *source = lum_gpu_resources_find(library, set->images[look->image]);
    if (source->is_loading)
        return;
    const lum_lanes mean = mean_of(source->image ? source->image : lum_image_placeholder(), look->region);
    const lum_vec2 size = lum_tile_look_size(look, own->inputs.cell_size);
    const float alpha = fminf(mean[3] * (float)(size.x * size.y / own->inputs.cell_area), 1);
    for (int i = 0; mean[3] > 0 && i < 3; i++)
        color->texel[i] = lum_srgb_encode(lum_srgb_tables(), fminf(mean[i] / mean[3], 1) * alpha);
    color->texel[3] = mean[3] > 0 ? (uint8_t)lroundf(alpha * UINT8_MAX) : 0;
}

static bool clear(lum_vector *vector, size_t size)
{
    if (!lum_vector_reserve(vector, size, "the overview of a tile map"))
        return false;
    memset(vector->bytes, 0, vector->length = size);
    return true;
}

/* Asking for an image is what keeps it loaded, and finds that it has been reloaded. */
static bool check_colors(overview *own, lum_gpu_resources *library, const lum_seen_map *seen)
{
    const lum_tileset *set = seen->set;
    for (size_t i = 0; own->inputs.set == set->serial && i < set->image_count; i++)
        if (LUM_ITEMS(&own->used_images, bool)[i])
            lum_gpu_resources_find(library, set->images[i]);
    const palette_inputs inputs = { set->serial, library->changes, lum_tile_cell_size(&seen->placed.map),
                                    fabs(lum_plane_determinant(lum_tile_lattice_transform(&seen->placed.map))) };
    const palette_inputs *old = &own->inputs;
    if (inputs.set == old->set && inputs.resources == old->resources && inputs.cell_area == old->cell_area &&
        inputs.cell_size.x == old->cell_size.x && inputs.cell_size.y == old->cell_size.y)
        return true;
    own->grid = own->inputs.set = 0;
    if (!clear(&own->colors, (set->count + 1) * sizeof(mean_color)) || !clear(&own->used_images, set->image_count + 1))
        return false;
    own->inputs = inputs;
    return true;
}

static void fill_row(overview *own, lum_gpu_resources *library, const lum_tileset *set, const lum_tile *tiles,
                     uint8_t *texels)
{
    const mean_color *colors = LUM_ITEMS(&own->colors, mean_color);
    for (size_t i = 0; i < SIDE; i++) {
        const uint32_t index = LUM_MIN(tiles[i] & LUM_TILE_INDEX, set->count);
        if (LUM_UNLIKELY(!colors[index].is_known))
            find_color(own, library, set, index);
        memcpy(texels + 4 * i, colors[index].texel, 4);
    }
}

static bool fill(overview *own, lum_gpu_resources *library, const lum_seen_map *seen)
{
    const lum_chunk_grid *grid = seen->grid;
    const uint32_t columns = (uint32_t)(grid->range.end.x - grid->range.first.x);
    const lum_gpu_image desc = { columns * SIDE, (uint32_t)(grid->range.end.y - grid->range.first.y) * SIDE, 1,
                                 .format = LUM_GPU_SRGB };
    if (!own->image || own->image->width != desc.width || own->image->height != desc.height) {
        library->driver->destroy_image(library->gpu, own->image);
        own->image = library->driver->make_image(library->gpu, &desc);
    }
    const lum_gpu_span span =
        own->image ? library->driver->reserve(library->gpu, (size_t)4 * desc.width * desc.height) : (lum_gpu_span){ 0 };
    if (!span.buffer)
        return false;
    uint8_t *texels = lum_gpu_span_memory(span);
    for (uint32_t y = 0; y < desc.height; y++)
        for (uint32_t x = 0; x < columns; x++, texels += (size_t)4 * SIDE)
            fill_row(own, library, seen->set, grid->chunks[y / SIDE * columns + x]->tiles[y % SIDE], texels);
    library->driver->write_image(library->gpu, own->image, 0, 0, desc.height, span);
    own->grid = grid->serial;
    return true;
}

/* Returns NULL after a failure. */
static overview *take_next(lum_tile_overviews *overviews, lum_frame_plan *plan)
{
    if (overviews->used == LUM_ITEM_COUNT(&overviews->all, overview)) {
        overview *added = lum_plan_push(plan, &overviews->all, sizeof *added);
        if (!added)
            return NULL;
        *added = (overview){ 0 };
    }
    return &LUM_ITEMS(&overviews->all, overview)[overviews->used++];
}

/* It is placed in columns and rows of the map, and ends where the map does. */
static lum_gpu_sprite sprite_of(const lum_seen_map *seen)
{
    const lum_tile_map *map = &seen->placed.map;
    const lum_cell_range range = seen->grid->range;
    const uint32_t level = seen->grid->level, span = (uint32_t)SIDE << level;
    const uint32_t left = (uint32_t)range.first.x * span, top = (uint32_t)range.first.y * span;
    const uint32_t width = LUM_MIN((uint32_t)range.end.x * span, map->width) - left;
    const uint32_t height = LUM_MIN((uint32_t)range.end.y * span, map->height) - top;
    return (lum_gpu_sprite){ { (float)left, (float)top },
                             { 1, 0 },
                             { 0, -1 },
                             { (float)width, (float)height },
                             { 0, 0, (uint16_t)(((width - 1) >> level) + 1), (uint16_t)(((height - 1) >> level) + 1) },
                             { -LUM_PIVOT_ONE / 2, LUM_PIVOT_ONE / 2 },
                             lum_color_pack(&map->tint) };
}

void lum_tile_overview_draw(lum_tile_overviews *overviews, lum_frame_plan *plan, const lum_seen_map *seen,
                            lum_sprite_draw draw)
{
    overview *own = take_next(overviews, plan);
    if (!own ||
        !lum_pass_list_check(plan->passes, check_colors(own, plan->library, seen) &&
                                               (own->grid == seen->grid->serial || fill(own, plan->library, seen))))
        return;
    const lum_gpu_sprite sprite = sprite_of(seen);
    draw.image = own->image;
    draw.constants.to_clip =
        lum_plane_projection(lum_plane_combine(seen->to_clip, lum_tile_lattice_transform(&seen->placed.map)));
    draw.vertices = lum_pass_list_upload(plan->passes, &sprite, sizeof sprite);
    draw.count = 1;
    lum_sprite_draw_add(plan, &draw);
}
