/* Copies the chunks that have changed into the frame's packet.
 *
 * A chunk is sent when it has been written; in every frame while it is between two poses, or an entity in it has an
 * error offset; and once more when it has come to rest. A table at rest costs a look at a few versions, whatever its
 * size. */
#include "render/extract.h"

#include "render/settings_copy.h"
#include "spatial/world_pose.h"
#include "world/checkpoint.h"
#include "world/raw_access.h"

#include <lumina/log.h>
#include <lumina/parallel.h>

static const char what[] = "what is to be drawn";

typedef struct sent_chunk {
    uint32_t slot;
    uint32_t count;
    bool is_provisional; /* it has to be sent again, even if it does not change */
} sent_chunk;

typedef struct sent_table {
    lum_vector chunks; /* of sent_chunk */
    uint32_t count;
    bool is_provisional; /* one of its chunks is */
} sent_table;

/* The columns that a table's proxies are made of. Those of poses come first. */
typedef struct watched_columns {
    const lum_column *columns[LUM_MAX_COLUMNS + 1];
    size_t pose_count, count;
} watched_columns;

typedef struct task {
    lum_rows rows;
    size_t change;
} task;

typedef struct gathering {
    lum_extractor *extractor;
    lum_extracted_world *extracted;
    lum_world *world;
    float share;
    bool has_new_types; /* of parameters, which any chunk may have */
    bool is_unplaced;   /* no tick has run, so the pose of a child comes from its parents' chunks too */
    lum_block_pool *pool;
    lum_packet *packet;
    const lum_corrections *corrections; /* NULL unless an entity of this world has an offset */
} gathering;

/* Before the first tick, a child does not have its place in the world yet. */
lum_status lum_extractor_remember(lum_extractor *extractor, lum_world *world)
{
    if (!lum_world_tick(world))
        return LUM_OK;
    extractor->simulation.tick = lum_world_tick(world) + 1;
    return lum_previous_poses_take(&extractor->simulation.history, world);
}

void lum_extractor_forget(lum_extractor *extractor)
{
    extractor->simulation.tick = 0;
}

/* NULL unless it is from before the world's last tick. */
static lum_previous_poses *current_history(lum_extractor *extractor, const lum_world *world)
{
    lum_extracted_world *extracted = &extractor->simulation;
    return extracted->tick && extracted->tick == lum_world_tick(world) ? &extracted->history : NULL;
}

lum_status lum_extractor_begin_correction(lum_extractor *extractor, lum_world *world, float share)
{
    if (lum_corrections_are_pending(&extractor->corrections, world))
        return LUM_OK;
    lum_previous_poses *history = current_history(extractor, world);
    lum_extractor_forget(extractor);
    return lum_corrections_begin(&extractor->corrections, world, history, share);
}

lum_status lum_extractor_end_correction(lum_extractor *extractor, const lum_world *world)
{
    return lum_corrections_end(&extractor->corrections, world, current_history(extractor, world));
}

static bool add_change(const gathering *work, lum_block_kind kind, uint32_t slot)
{
    lum_block_change *change = LUM_PUSH(&work->packet->changes, lum_block_change, what);
    if (change)
        *change = (lum_block_change){ kind, slot, NULL };
    return change;
}

static bool drop_chunks(const gathering *work, lum_block_kind kind, lum_vector *chunks, size_t kept)
{
    while (LUM_ITEM_COUNT(chunks, sent_chunk) > kept) {
        chunks->length -= sizeof(sent_chunk);
        const uint32_t slot = LUM_ITEMS(chunks, sent_chunk)[LUM_ITEM_COUNT(chunks, sent_chunk)].slot;
        uint32_t *freed = LUM_PUSH(&work->extractor->free_slots[kind], uint32_t, what);
        if (!freed || !add_change(work, kind, *freed = slot))
            return false;
    }
    return true;
}

static bool add_chunks(lum_extractor *extractor, lum_block_kind kind, lum_vector *chunks, size_t wanted)
{
    lum_vector *free_slots = &extractor->free_slots[kind];
    while (LUM_ITEM_COUNT(chunks, sent_chunk) < wanted) {
        if (!free_slots->length && extractor->slot_counts[kind] == LUM_MAX_BLOCKS) {
            if (!extractor->warned)
                LUM_LOG_WARNING("render", "there is room for %d %s, and the rest are not drawn",
                                LUM_MAX_BLOCKS * LUM_CHUNK_ROWS, kind == LUM_MODELS ? "models" : "sprites");
            return extractor->warned = true;
        }
        sent_chunk *chunk = LUM_PUSH(chunks, sent_chunk, what);
        if (!chunk)
            return false;
        const bool reused = free_slots->length;
        free_slots->length -= reused ? sizeof(uint32_t) : 0;
        *chunk = (sent_chunk){ .slot = reused ? LUM_ITEMS(free_slots, uint32_t)[LUM_ITEM_COUNT(free_slots, uint32_t)]
                                              : extractor->slot_counts[kind]++ };
    }
    return true;
}

static void watch(watched_columns *watched, const lum_column *column)
{
    if (column && watched->count < LUM_COUNT_OF(watched->columns))
        watched->columns[watched->count++] = column;
}

static void find_columns(const gathering *work, lum_table *table, const lum_column *drawables, watched_columns *watched)
{
    const lum_component looks[] = { LUM_NODE_FILTER, LUM_RENDER_LAYERS, LUM_SPRITE_MATERIAL };
    const lum_vector *types = &work->extractor->parameter_types;
    watched->count = 0;
    watch(watched, lum_pose_column(table));
    for (size_t i = 0; i < LUM_POSE_INPUT_COUNT; i++)
        watch(watched, lum_table_column(table, lum_pose_input_types[i].component.id));
    watched->pose_count = watched->count;
    watch(watched, drawables);
    for (size_t i = 0; i < LUM_COUNT_OF(looks); i++)
        watch(watched, lum_table_column(table, looks[i].id));
    for (size_t i = 1; types->length && i < table->column_count; i++)
        if (lum_is_parameter_type(types, table->columns[i].type))
            watch(watched, &table->columns[i]);
}

static bool chunk_has_changed(const watched_columns *watched, size_t count, uint32_t chunk, uint64_t since)
{
    for (size_t i = 0; i < count; i++)
        if (lum_column_changed_since(watched->columns[i], chunk, since))
            return true;
    return false;
}

static bool table_has_changed(const watched_columns *watched, size_t count, uint64_t since)
{
    for (size_t i = 0; i < count; i++)
        if (lum_versions_latest(&watched->columns[i]->versions) > since)
            return true;
    return false;
}

static bool scan_chunk(const gathering *work, lum_block_kind kind, lum_table *table, const watched_columns *watched,
                       uint32_t chunk, sent_chunk *sent)
{
    const lum_extracted_world *extracted = work->extracted;
    const uint32_t first = chunk * LUM_CHUNK_ROWS, count = LUM_MIN(table->count - first, LUM_CHUNK_ROWS);
    const bool is_offset = work->corrections && lum_corrections_affect_chunk(work->corrections, table, chunk);
    const bool moving = is_offset || (work->share < 1 && chunk_has_changed(watched, watched->pose_count, chunk,
                                                                           extracted->history.version));
    const bool is_provisional = moving || (work->is_unplaced && table->column_of[LUM_FAMILY.id]);
    if (!is_provisional && !sent->is_provisional && count == sent->count && !work->has_new_types &&
        !chunk_has_changed(watched, watched->count, chunk, extracted->version))
        return true;
    sent->count = count;
    sent->is_provisional = is_provisional;
    work->packet->copied += count;
    task *copying = LUM_PUSH(&work->extractor->tasks, task, what);
    if (copying)
        *copying = (task){ { work->world, &extracted->history, table, first, count, moving ? work->share : 1,
                             is_offset ? work->corrections : NULL, &work->extractor->parameter_types },
                           LUM_ITEM_COUNT(&work->packet->changes, lum_block_change) };
    return copying && add_change(work, kind, sent->slot);
}

static bool scan_table(const gathering *work, lum_block_kind kind, lum_table *table, const lum_column *drawables,
                       sent_table *sent)
{
    watched_columns watched;
    find_columns(work, table, drawables, &watched);
    if (!sent->is_provisional && sent->count == table->count && !work->corrections && !work->has_new_types &&
        !work->is_unplaced && !table_has_changed(&watched, watched.count, work->extracted->version) &&
        !(work->share < 1 && table_has_changed(&watched, watched.pose_count, work->extracted->history.version)))
        return true;
    sent->count = table->count;
    sent->is_provisional = false;
    for (uint32_t i = 0; i < LUM_ITEM_COUNT(&sent->chunks, sent_chunk); i++) {
        sent_chunk *chunk = &LUM_ITEMS(&sent->chunks, sent_chunk)[i];
        if (!scan_chunk(work, kind, table, &watched, i, chunk))
            return false;
        sent->is_provisional |= chunk->is_provisional;
    }
    return true;
}

static bool scan(const gathering *work, lum_block_kind kind)
{
    const lum_world *world = work->world;
    const size_t table_count = lum_world_table_end(world);
    lum_vector *tables = &work->extracted->tables[kind];
    if (!lum_vector_reserve(tables, table_count * sizeof(sent_table), what))
        return false;
    tables->length = LUM_MAX(tables->length, table_count * sizeof(sent_table));

    for (size_t i = 1; i < LUM_ITEM_COUNT(tables, sent_table); i++) {
        lum_table *table = i < table_count ? lum_world_table(world, i) : NULL;
        const lum_column *drawables =
            table ? lum_table_column(table, kind == LUM_MODELS ? LUM_MODEL.id : LUM_SPRITE.id) : NULL;
        const size_t wanted = drawables && lum_pose_column(table) ? lum_chunks_for(table->count) : 0;
        sent_table *sent = &LUM_ITEMS(tables, sent_table)[i];
        sent->is_provisional |= wanted != LUM_ITEM_COUNT(&sent->chunks, sent_chunk);
        if (!drop_chunks(work, kind, &sent->chunks, wanted) ||
            !add_chunks(work->extractor, kind, &sent->chunks, wanted) ||
            (wanted && !scan_table(work, kind, table, drawables, sent)))
            return false;
    }
    return true;
}

static lum_status copy_chunks(void *data, size_t begin, size_t end)
{
    const gathering *work = data;
    for (size_t i = begin; i < end; i++) {
        const task *copying = &LUM_ITEMS(&work->extractor->tasks, task)[i];
        lum_block_change *change = &LUM_ITEMS(&work->packet->changes, lum_block_change)[copying->change];
        if (!(change->block = lum_block_take(work->pool)) ||
            lum_copy_block(change->block, change->kind, &copying->rows) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

static lum_status extract_blocks(gathering *work)
{
    lum_extractor *extractor = work->extractor;
    extractor->tasks.length = 0;
    work->is_unplaced = !lum_world_tick(work->world);
    work->has_new_types = work->extracted->parameter_types_size != extractor->parameter_types.length;
    work->extracted->parameter_types_size = extractor->parameter_types.length;
    if (!scan(work, LUM_MODELS) || !scan(work, LUM_SPRITES) ||
        lum_parallel_for(work->world->scheduler,
                         LUM_FOR(.name = "copy proxies", .count = LUM_ITEM_COUNT(&extractor->tasks, task),
                                 .min_batch = 2, .run = copy_chunks, .data = work)) != LUM_OK)
        return lum_error_status();
    work->extracted->version = lum_world_version_advance(work->world);
    return LUM_OK;
}

/* While a correction is pending, the render queue keeps the blocks that it has. */
static lum_status extract_simulation(gathering *work)
{
    lum_corrections *corrections = &work->extractor->corrections;
    if (lum_corrections_are_pending(corrections, work->world))
        return LUM_OK;
    if (lum_corrections_find_chunks(corrections, work->world) != LUM_OK)
        return lum_error_status();
    work->corrections = corrections->chunks.count ? corrections : NULL;
    return extract_blocks(work);
}

lum_status lum_extract(lum_extractor *extractor, lum_world *world, float share, lum_block_pool *pool,
                       lum_packet *packet)
{
    share = extractor->simulation.tick == lum_world_tick(world) ? share : 1;
    if (extract_simulation(&(gathering){ extractor, &extractor->simulation, world, share, .pool = pool,
                                         .packet = packet }) != LUM_OK ||
        extract_blocks(&(gathering){ extractor, &extractor->local, world->local, 1, .pool = pool, .packet = packet }) !=
            LUM_OK)
        return lum_error_status();
    packet->time = lum_world_game_time(world)->time - (1 - share) * world->schedule.step;
    return lum_copy_setting(&packet->setting, (lum_rows){ world, &extractor->simulation.history, .share = share,
                                                          &extractor->corrections, &extractor->parameter_types });
}

bool lum_extract_pose(const lum_extractor *extractor, const lum_world *world, float share, lum_entity entity,
                      lum_transform *pose)
{
    const lum_transform *own = lum_world_value(world, entity, LUM_TRANSFORM.id);
    const lum_transform *global = lum_world_value(world, entity, LUM_GLOBAL_TRANSFORM.id);
    const lum_family *family = lum_world_value(world, entity, LUM_FAMILY.id);
    if (!own && !global)
        return false;
    if (family && !lum_world_tick(world))
        *pose = lum_pose_of(world, own ? own : &LUM_TRANSFORM_IDENTITY, family);
    else
        *pose = global ? *global : *own;
    const lum_extracted_world *extracted = &extractor->simulation;
    share = extracted->tick == lum_world_tick(world) ? share : 1;
    const bool moves = share < 1 && !lum_entity_jumps(world, entity);
    const lum_transform *before = moves ? lum_previous_poses_search(&extracted->history, entity) : NULL;
    if (before) {
        const lum_transform between = lum_pose_between(before, pose, share);
        pose->position = between.position;
        pose->rotation = lum_quat_normalize(between.rotation);
        pose->scale = between.scale;
    }
    lum_corrections_apply(&extractor->corrections, world, entity, share, pose);
    return true;
}

static void free_extracted(lum_extracted_world *extracted)
{
    lum_previous_poses_free(&extracted->history);
    for (int kind = 0; kind < LUM_BLOCK_KINDS; kind++) {
        for (size_t i = 0; i < LUM_ITEM_COUNT(&extracted->tables[kind], sent_table); i++)
            lum_vector_free(&LUM_ITEMS(&extracted->tables[kind], sent_table)[i].chunks);
        lum_vector_free(&extracted->tables[kind]);
    }
}

void lum_extractor_free(lum_extractor *extractor)
{
    free_extracted(&extractor->simulation);
    free_extracted(&extractor->local);
    lum_corrections_free(&extractor->corrections);
    for (int kind = 0; kind < LUM_BLOCK_KINDS; kind++)
        lum_vector_free(&extractor->free_slots[kind]);
    lum_vector_free(&extractor->parameter_types);
    lum_vector_free(&extractor->tasks);
}
