/* Copying some rows of the world into proxies. Any thread, while no system runs. */
#pragma once

#include "render/corrections.h"
#include "render/frame_packet.h"

typedef struct lum_rows {
    const lum_world *world;
    const lum_previous_poses *history;
    lum_table *table;
    uint32_t first, count;
    float share;                        /* of the way from before the last tick to after it */
    const lum_corrections *corrections; /* may be NULL if none of the rows has an error offset */
    const lum_vector *parameter_types;
} lum_rows;

/* `rows` is one chunk, or what there is of it. */
lum_status lum_copy_block(lum_block *block, lum_block_kind kind, const lum_rows *rows);

/* Where the frame shows the entity in one of the table's rows, whose component has those lum_draw_flags. */
lum_transform lum_rows_drawn_pose(const lum_rows *rows, uint32_t row, uint32_t flags);

/* Its place and its axes are left for the caller. */
static LUM_INLINE void lum_copy_appearance(lum_gpu_sprite *to, const lum_sprite *sprite)
{
    to->size = sprite->size;
    memcpy(to->region, &sprite->region, sizeof to->region);
    to->tint = lum_color_pack(&sprite->tint);
}
