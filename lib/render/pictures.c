/* Places a picture as one sprite, or with a border as nine slices. Those meet on whole pixels, so no seam shows. */
#include "render/pictures.h"

#include "render/proxy_copy.h"

/* Where the slices begin and end along one axis. The pixels descend if the picture is flipped. */
typedef struct cuts {
    uint16_t texels[4];
    float pixels[4];
} cuts;

typedef struct axis {
    uint32_t first_texel, texel_count;
    float before, after; /* the border, in texels */
    float at, anchor, size;
    bool is_flipped;
} axis;

/* A border leaves a texel for the middle, and shrinks to fit a picture that is too small for it. */
static cuts cut(axis along, float scale, float border_scale)
{
    const float count = (float)along.texel_count;
    const float before = fminf(roundf(along.before), count - 1), after = fminf(roundf(along.after), count - 1 - before);
    const float length = fabsf(along.size) * scale, start = along.at - length * along.anchor;
    const float thickness = fminf(border_scale * scale, length / fmaxf(before + after, 1));
    const float texels[] = { 0, before, count - after, count };
    const float pixels[] = { 0, before * thickness, length - after * thickness, length };
    cuts made;
    for (int i = 0; i < 4; i++) {
        made.texels[i] = (uint16_t)(along.first_texel + (uint32_t)texels[i]);
        made.pixels[i] = roundf(start + (along.is_flipped ? length - pixels[i] : pixels[i]));
    }
    return made;
}

static bool add_slices(const lum_overlay_item *note, const lum_gpu_image *image, const lum_placement *place,
                       lum_vector *sprites)
{
    const lum_sprite *given = &note->sprite;
    const lum_rectangle region =
        given->region.width ? given->region : (lum_rectangle){ 0, 0, (uint16_t)image->width, (uint16_t)image->height };
    const lum_vec2 size =
        given->size.x != 0 || given->size.y != 0 ? given->size : (lum_vec2){ region.width, region.height };
    const lum_edges *border = &note->border;
    if (!region.height)
        return true;
    const cuts x = cut((axis){ region.x, region.width, border->left, border->right, place->at.x, note->anchor.x, size.x,
                               given->flags & LUM_DRAW_FLIP_X },
                       place->scale, note->border_scale);
    const cuts y = cut((axis){ region.y, region.height, border->top, border->bottom, place->at.y, note->anchor.y,
                               size.y, given->flags & LUM_DRAW_FLIP_Y },
                       place->scale, note->border_scale);
    for (int i = 0; i < 9; i++) {
        const int column = i % 3, row = i / 3;
        const lum_gpu_sprite slice = {
            .position = { x.pixels[column], y.pixels[row] },
            .across = { x.pixels[column + 1] - x.pixels[column], 0 },
            .up = { 0, y.pixels[row] - y.pixels[row + 1] },
            .size = { 1, 1 },
            .region = { x.texels[column], y.texels[row], (uint16_t)(x.texels[column + 1] - x.texels[column]),
                        (uint16_t)(y.texels[row + 1] - y.texels[row]) },
            .pivot = { -LUM_PIVOT_ONE / 2, LUM_PIVOT_ONE / 2 },
            .tint = lum_color_pack(&given->tint),
        };
        if (slice.region[2] && slice.region[3] && !lum_vector_append(sprites, &slice, sizeof slice, "pictures"))
            return false;
    }
    return true;
}

bool lum_picture_add_sprites(const lum_overlay_item *note, const lum_gpu_image *image, const lum_placement *place,
                             lum_vector *sprites)
{
    const lum_edges *border = &note->border;
    if (image && border->left + border->top + border->right + border->bottom > 0)
        return add_slices(note, image, place, sprites);
    const lum_sprite *given = &note->sprite;
    const float x = given->flags & LUM_DRAW_FLIP_X ? -1 : 1, y = given->flags & LUM_DRAW_FLIP_Y ? -1 : 1;
    const float right = fminf(fmaxf(note->anchor.x - 0.5f, -4), 4), up = fminf(fmaxf(0.5f - note->anchor.y, -4), 4);
    lum_gpu_sprite sprite = { place->at,
                              { place->scale * x, 0 },
                              { 0, -place->scale * y },
                              .pivot = { (int16_t)(right * x * LUM_PIVOT_ONE), (int16_t)(up * y * LUM_PIVOT_ONE) } };
    lum_copy_appearance(&sprite, given);
    return lum_vector_append(sprites, &sprite, sizeof sprite, "pictures");
}
