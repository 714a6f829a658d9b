/* Turns the rows of one chunk into proxies.
 *
 * A chunk is read twice, while it is in the cache: to sort its rows into runs by what they look like, and to write each
 * in its run. So however the world mixes them, the render queue has one run for each batch in a block. */
#include "render/proxy_copy.h"

#include "scene/node_filter.h"
#include "spatial/world_pose.h"
#include "world/raw_access.h"

enum {
    HIDDEN = LUM_NO_PLACE,
    INDEX_BITS = 9,
};

typedef struct sorter {
    lum_block *block;
    uint16_t run_of[LUM_CHUNK_ROWS];
    uint32_t rank_of[LUM_CHUNK_ROWS]; /* in its run */
    uint16_t index[1 << INDEX_BITS];  /* of runs + 1 */
} sorter;

/* What a loop over rows needs, where the compiler can keep it in registers. */
typedef struct pose_reader {
    const lum_rows *rows;
    const lum_transform *poses;
    const lum_entity *entities;
    const lum_previous_table *past;
    uint32_t past_count; /* 0 unless poses are to be interpolated */
    float share;
    const lum_family *unplaced; /* before the first tick, when LUM_GLOBAL_TRANSFORM has not been worked out */
} pose_reader;

static LUM_INLINE pose_reader pose_reader_for(const lum_rows *rows)
{
    const lum_column *families = lum_table_column(rows->table, LUM_FAMILY.id);
    const lum_previous_table *past = lum_previous_poses_table(rows->history, rows->table->index);
    return (pose_reader){ .rows = rows,
                          .poses = LUM_ITEMS(&lum_pose_column(rows->table)->values, lum_transform),
                          .entities = lum_table_entities(rows->table),
                          .past = past,
                          .past_count = rows->share < 1 ? past->count : 0,
                          .share = rows->share,
                          .unplaced = families && !atomic_load(&rows->world->tick)
                                          ? LUM_ITEMS(&families->values, lum_family)
                                          : NULL };
}

static LUM_COLD lum_transform first_pose(const pose_reader *from, uint32_t row)
{
    const lum_world *world = from->rows->world;
    const lum_transform *local = lum_world_value(world, from->entities[row], LUM_TRANSFORM.id);
    return lum_pose_of(world, local ? local : &LUM_TRANSFORM_IDENTITY, &from->unplaced[row]);
}

static LUM_INLINE lum_transform pose_of(const pose_reader *from, uint32_t row, uint32_t flags)
{
    if (LUM_UNLIKELY(from->unplaced))
        return first_pose(from, row);
    const float share = from->share;
    const lum_transform *before =
        share < 1 && !(flags & LUM_DRAW_JUMPS)
            ? lum_previous_poses_find(from->rows->history, from->past, row, from->entities[row])
            : NULL;
    return before ? lum_pose_between(before, &from->poses[row], share) : from->poses[row];
}

/* The first pass has little to do, so it fetches what the second will read and write. */
static LUM_INLINE void fetch_ahead(const pose_reader *from, uint32_t row, const void *proxy)
{
    __builtin_prefetch(&from->poses[row], 0, 2);
    __builtin_prefetch(proxy, 1, 2);
    if (row < from->past_count)
        __builtin_prefetch(&LUM_ITEMS(&from->past->poses, lum_transform)[row], 0, 2);
}

static LUM_INLINE void sort_row(sorter *work, uint32_t i, lum_key key, uint32_t flags)
{
    lum_block *block = work->block;
    if (flags & LUM_DRAW_HIDDEN) {
        work->run_of[i] = HIDDEN;
        return;
    }
    size_t place = (key.source + key.node.id + (key.material ^ key.flags) * 0x10001 +
                    ((uint64_t)key.layers << 32 | (uint32_t)key.layer) * 0x1001) *
                       UINT64_C(0x9e3779b97f4a7c15) >>
                   (64 - INDEX_BITS);
    while (work->index[place] && !lum_keys_equal(&block->runs[work->index[place] - 1].key, &key))
        place = (place + 1) % (1 << INDEX_BITS);
    if (LUM_UNLIKELY(!work->index[place])) {
        block->runs[block->run_count++] = (lum_run){ .key = key };
        work->index[place] = (uint16_t)block->run_count;
    }
    work->run_of[i] = work->index[place] - 1;
    work->rank_of[i] = block->runs[work->run_of[i]].count++;
}

static void lay_out_runs(lum_block *block)
{
    for (lum_run *run = block->runs; run < block->runs + block->run_count; run++) {
        run->first = block->count;
        block->count += run->count;
    }
}

static LUM_INLINE uint32_t place_of(const sorter *work, uint32_t i)
{
    return work->block->runs[work->run_of[i]].first + work->rank_of[i];
}

static LUM_INLINE lum_key key_of_model(const lum_model *model, lum_vec3 scale, bool is_animated,
                                       const lum_node_filter *filter, uint32_t layers)
{
    const bool faded = model->tint.a < 1;
    return (lum_key){ model->asset.id ? model->asset.id : model->mesh.id, model->material.id,
                      (model->flags & LUM_DRAW_NO_SHADOW) | (faded ? LUM_KEY_FADED : 0) |
                          (scale.x * scale.y * scale.z < 0 ? LUM_KEY_MIRRORED : 0) |
                          (is_animated ? LUM_KEY_ANIMATED : 0) |
                          (filter ? lum_node_filter_hash(filter) << LUM_KEY_FILTER_SHIFT : 0),
                      model->node, .layers = layers };
}

/* Of a row's components that pose its model; 0 if it is not animated. */
static size_t pose_input_size(lum_table *table)
{
    size_t size = 0;
    for (size_t i = 0; i < LUM_POSE_INPUT_COUNT; i++) {
        const lum_column *column = lum_table_column(table, lum_pose_input_types[i].component.id);
        size += column ? column->type->size : 0;
    }
    return size;
}

static void copy_models(sorter *work, const lum_rows *rows)
{
    const lum_model *models = LUM_ITEMS(&lum_table_column(rows->table, LUM_MODEL.id)->values, lum_model) + rows->first;
    const bool is_animated = pose_input_size(rows->table);
    const lum_node_filter *filters = lum_table_values(rows->table, LUM_NODE_FILTER);
    const lum_render_layers *layers = lum_table_values(rows->table, LUM_RENDER_LAYERS);
    const pose_reader from = pose_reader_for(rows);
    for (uint32_t i = 0; i < rows->count; i++) {
        const lum_vec3 scale =
            from.unplaced ? first_pose(&from, rows->first + i).scale : from.poses[rows->first + i].scale;
        sort_row(work, i,
                 key_of_model(&models[i], scale, is_animated, filters ? &filters[rows->first + i] : NULL,
                              lum_layers_of(layers, rows->first + i)),
                 models[i].flags);
        fetch_ahead(&from, rows->first + i, &work->block->models[i]);
    }
    lay_out_runs(work->block);
    for (uint32_t i = 0; i < rows->count; i++) {
        if (work->run_of[i] == HIDDEN)
            continue;
        const lum_transform pose = pose_of(&from, rows->first + i, models[i].flags);
        lum_gpu_instance *to = &work->block->models[place_of(work, i)];
        to->pose = lum_affine_from(&pose);
        to->tint = lum_color_pack(&models[i].tint);
    }
}

/* `room` has the size that pose_input_size gives. */
static void copy_row_inputs(lum_pose_inputs *inputs, char *room, const pose_reader *from, uint32_t row, uint32_t flags)
{
    const lum_rows *rows = from->rows;
    *inputs =
        (lum_pose_inputs){ .place = pose_of(from, row, flags), 1 - rows->share, (float)rows->world->schedule.step };
    inputs->place.rotation = lum_quat_normalize(inputs->place.rotation);
    for (size_t i = 0; i < LUM_POSE_INPUT_COUNT; i++) {
        const lum_column *column = lum_table_column(rows->table, lum_pose_input_types[i].component.id);
        if (!column)
            continue;
        inputs->values[i] = memcpy(room, lum_column_value(column, row), column->type->size);
        const void *before = rows->share < 1 && !(flags & LUM_DRAW_JUMPS)
                                 ? lum_previous_poses_input(rows->history, from->entities[row], i, column->type->size)
                                 : NULL;
        if (before)
            lum_pose_input_types[i].interpolate(room, before, inputs->back);
        room += column->type->size;
    }
}

static bool copy_pose_inputs(const sorter *work, const lum_rows *rows)
{
    const lum_model *models = lum_table_values(rows->table, LUM_MODEL);
    const size_t size = pose_input_size(rows->table), count = work->block->count;
    const pose_reader from = pose_reader_for(rows);
    lum_vector *memory = &work->block->pose_inputs;
    if (size && !lum_vector_reserve(memory, count * (sizeof(lum_pose_inputs) + size), "the poses of animated models"))
        return false;
    for (uint32_t i = 0, row = rows->first; size && i < rows->count; i++, row++)
        if (work->run_of[i] != HIDDEN)
            copy_row_inputs(&LUM_ITEMS(memory, lum_pose_inputs)[place_of(work, i)],
                            memory->bytes + count * sizeof(lum_pose_inputs) + place_of(work, i) * size, &from, row,
                            models[row].flags);
    return true;
}

/* The top left of lum_affine_from's matrix, column after column, all four at once. */
static LUM_INLINE lum_lanes axes_2d(const lum_transform *pose, uint32_t flags)
{
    static const lum_lanes flips[] = { { 1, 1, 1, 1 }, { -1, -1, 1, 1 }, { 1, 1, -1, -1 }, { -1, -1, -1, -1 } };
    const lum_lanes q = lum_lanes_load(&pose->rotation), s = lum_lanes_load(&pose->scale);
    const lum_lanes first = (lum_lanes){ q[1], q[0], q[0], q[0] } * (lum_lanes){ q[1], q[1], q[1], q[0] };
    const lum_lanes second = (lum_lanes){ q[2], q[3], q[3], q[2] } * q[2];
    const lum_lanes turned = (first * (lum_lanes){ -2, 2, 2, -2 } + second * (lum_lanes){ -2, 2, -2, -2 }) /
                             (lum_lanes_total(q * q) + 1e-30f);
    return (turned + (lum_lanes){ 1, 0, 0, 1 }) * (lum_lanes){ s[0], s[0], s[1], s[1] } *
           flips[flags / LUM_DRAW_FLIP_X % 4];
}

static LUM_INLINE int16_t fixed_pivot(float sizes)
{
    const float parts = sizes * LUM_PIVOT_ONE;
    return fabsf(parts) <= INT16_MAX ? (int16_t)parts : 0;
}

static LUM_INLINE void copy_sprite(lum_gpu_sprite *to, const lum_sprite *sprite, const lum_transform *pose)
{
    const lum_lanes axes = axes_2d(pose, sprite->flags);
    memcpy(&to->position, &pose->position, sizeof to->position);
    memcpy((char *)to + offsetof(lum_gpu_sprite, across), &axes, sizeof axes);
    to->pivot[0] = fixed_pivot(sprite->pivot.x);
    to->pivot[1] = fixed_pivot(sprite->pivot.y);
    lum_copy_appearance(to, sprite);
}

static void note_sequence(const lum_block *block, lum_run *run)
{
    const uint32_t *ranks = &block->ranks[run->first], *zs = &block->zs[run->first];
    uint32_t descents = 0, differences = 0;
    for (uint32_t i = 1; i < run->count; i++) {
        descents |= ranks[i] < ranks[i - 1];
        differences |= zs[i] ^ zs[0];
    }
    run->sequence = (lum_sprite_sequence){ ranks[0], ranks[run->count - 1], zs[0], !descents, !differences };
}

/* For a chunk whose rows are out of order, or differ in Z. */
static LUM_NOINLINE void note_sequences(const sorter *work, const lum_rows *rows)
{
    const pose_reader from = pose_reader_for(rows);
    for (uint32_t i = 0, row = rows->first; i < rows->count; i++, row++)
        if (work->run_of[i] != HIDDEN)
            work->block->zs[place_of(work, i)] = lum_sortable_float(pose_of(&from, row, LUM_DRAW_JUMPS).position.z);
    for (uint32_t i = 0; i < work->block->run_count; i++)
        note_sequence(work->block, &work->block->runs[i]);
}

static void note_plain_sequences(lum_block *block, float z)
{
    for (lum_run *run = block->runs; run < block->runs + block->run_count; run++)
        run->sequence = (lum_sprite_sequence){ block->ranks[run->first], block->ranks[run->first + run->count - 1],
                                               lum_sortable_float(z), true, true };
}

static void copy_sprites(sorter *work, const lum_rows *rows)
{
    const lum_sprite *sprites =
        LUM_ITEMS(&lum_table_column(rows->table, LUM_SPRITE.id)->values, lum_sprite) + rows->first;
    const lum_sprite_material *materials = lum_table_values(rows->table, LUM_SPRITE_MATERIAL);
    const lum_render_layers *layers = lum_table_values(rows->table, LUM_RENDER_LAYERS);
    const pose_reader from = pose_reader_for(rows);
    for (uint32_t i = 0; i < rows->count; i++) {
        const lum_sprite *sprite = &sprites[i];
        const lum_key key = { sprite->image.id ? sprite->image.id : sprite->texture.id,
                              materials ? materials[rows->first + i].material.id : 0,
                              sprite->flags & (LUM_2D_FLAGS | LUM_DRAW_SORT_Y),
                              .layers = lum_layers_of(layers, rows->first + i), sprite->layer };
        sort_row(work, i, key, sprite->flags);
        fetch_ahead(&from, rows->first + i, &work->block->sprites[i]);
        __builtin_prefetch(&sprites[LUM_MIN(i + 24, rows->count - 1)]);
    }
    lay_out_runs(work->block);
    for (uint32_t i = 0; i < rows->count; i += 16)
        __builtin_prefetch(&work->block->ranks[i], 1);
    const float z = from.poses[rows->first].position.z;
    const uint32_t local_mark = lum_entity_rank(from.entities[rows->first].id & LUM_LOCAL_HANDLE);
    uint32_t last_rank = 0, is_irregular = from.unplaced != NULL;
    for (uint32_t i = 0, row = rows->first; i < rows->count; i++, row++) {
        if (work->run_of[i] == HIDDEN)
            continue;
        const lum_transform pose = pose_of(&from, row, sprites[i].flags);
        const uint32_t place = place_of(work, i), rank = (uint32_t)from.entities[row].id | local_mark;
        copy_sprite(&work->block->sprites[place], &sprites[i], &pose);
        is_irregular |= (rank < last_rank) | (from.poses[row].position.z != z);
        work->block->ranks[place] = last_rank = rank;
    }
    if (is_irregular)
        note_sequences(work, rows);
    else
        note_plain_sequences(work->block, z);
}

/* Writes again those that have an error offset. It is a pass of its own, so that other chunks pay nothing for it. */
static LUM_NOINLINE void offset_proxies(const sorter *work, lum_block_kind kind, const lum_rows *rows)
{
    const lum_model *models = lum_table_values(rows->table, LUM_MODEL);
    const lum_sprite *sprites = lum_table_values(rows->table, LUM_SPRITE);
    const pose_reader from = pose_reader_for(rows);
    for (uint32_t i = 0, row = rows->first; i < rows->count; i++, row++) {
        if (work->run_of[i] == HIDDEN)
            continue;
        lum_transform pose = pose_of(&from, row, kind == LUM_MODELS ? models[row].flags : sprites[row].flags);
        if (!lum_corrections_apply(rows->corrections, rows->world, from.entities[row], rows->share, &pose))
            continue;
        if (kind == LUM_MODELS)
            work->block->models[place_of(work, i)].pose = lum_affine_from(&pose);
        else
            copy_sprite(&work->block->sprites[place_of(work, i)], &sprites[row], &pose);
    }
}

/* Each run gets the filter of its first row. */
static lum_status copy_filters(const sorter *work, const lum_rows *rows)
{
    const lum_node_filter *filters = lum_table_values(rows->table, LUM_NODE_FILTER);
    lum_block *block = work->block;
    for (uint32_t i = 0; filters && i < rows->count; i++) {
        if (work->run_of[i] == HIDDEN || work->rank_of[i])
            continue;
        block->runs[work->run_of[i]].filter = (uint32_t)LUM_ITEM_COUNT(&block->filters, lum_node_filter);
        if (!lum_vector_append(&block->filters, &filters[rows->first + i], sizeof *filters, "what is to be drawn"))
            return lum_error_status();
    }
    return LUM_OK;
}

static bool copy_parameters(const sorter *work, const lum_rows *rows)
{
    uint16_t places[LUM_CHUNK_ROWS];
    if (!rows->parameter_types->length)
        return true;
    for (uint32_t i = 0; i < rows->count; i++)
        places[i] = work->run_of[i] == HIDDEN ? LUM_NO_PLACE : (uint16_t)place_of(work, i);
    return lum_parameters_copy(&work->block->parameter_sections, rows->parameter_types,
                               &(lum_parameter_rows){ rows->table, rows->first, rows->count, places });
}

lum_status lum_copy_block(lum_block *block, lum_block_kind kind, const lum_rows *rows)
{
    sorter work = { .block = block };
    block->count = block->run_count = 0;
    block->filters.length = block->parameter_sections.length = 0;
    (kind == LUM_MODELS ? copy_models : copy_sprites)(&work, rows);
    if (rows->corrections)
        offset_proxies(&work, kind, rows);
    if (copy_parameters(&work, rows) &&
        (kind == LUM_SPRITES || (copy_pose_inputs(&work, rows) && copy_filters(&work, rows) == LUM_OK)))
        return LUM_OK;
    block->count = block->run_count = 0;
    return lum_error_status();
}

lum_transform lum_rows_drawn_pose(const lum_rows *rows, uint32_t row, uint32_t flags)
{
    const pose_reader from = pose_reader_for(rows);
    lum_transform pose = pose_of(&from, row, flags);
    if (rows->corrections)
        lum_corrections_apply(rows->corrections, rows->world, from.entities[row], rows->share, &pose);
    return pose;
}
