/* Stores and searches the records of scenes. */
#include "level/records.h"

#include "base/hash.h"
#include "world/buffer.h"
#include "world/raw_access.h"

#include <stdlib.h>

lum_record_span lum_records_of(const lum_world *world, const lum_scene *scene)
{
    const lum_buffer_body *body = lum_buffer_find(world, lum_world_type(world, LUM_SCENE_RECORDS), scene->records);
    if (!body)
        return (lum_record_span){ 0 };
    return (lum_record_span){ LUM_ITEMS(&body->values, lum_scene_record),
                              LUM_ITEM_COUNT(&body->values, lum_scene_record) };
}

lum_record_span lum_records_of_node(lum_record_span all, lum_node node)
{
    size_t first = 0, count = 0;
    for (size_t end = all.count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (all.first[middle].node.id < node.id)
            first = middle + 1;
        else
            end = middle;
    }
    while (first + count < all.count && all.first[first + count].node.id == node.id)
        count++;
    return (lum_record_span){ count ? &all.first[first] : NULL, count };
}

static int by_node_and_type(const void *first, const void *second)
{
    const lum_scene_record *a = first, *b = second;
    return a->node.id != b->node.id ? (a->node.id > b->node.id) - (a->node.id < b->node.id)
                                    : (a->type > b->type) - (a->type < b->type);
}

lum_status lum_records_store(lum_world *world, lum_entity root, lum_vector *records)
{
    const size_t count = LUM_ITEM_COUNT(records, lum_scene_record);
    const lum_buffer buffer = lum_buffer_create(world, LUM_SCENE_RECORDS, count, root);
    lum_scene_record *stored = buffer.id ? lum_buffer_write(world, buffer, LUM_SCENE_RECORDS, NULL) : NULL;
    if (!stored)
        return lum_error_status();
    if (count)
        qsort(memcpy(stored, records->bytes, records->length), count, sizeof *stored, by_node_and_type);
    lum_scene *scene = lum_world_edit_value(world, root, LUM_SCENE.id);
    const lum_buffer replaced = scene->records;
    scene->records = buffer;
    return replaced.id ? lum_buffer_destroy(world, replaced, LUM_SCENE_RECORDS) : LUM_OK;
}

uint64_t lum_record_hash(const lum_type *type, const char *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < lum_type_leaf_count(type); i++) {
        const lum_leaf *leaf = lum_type_leaf(type, i);
        const size_t size = lum_leaf_size(leaf);
        if (memcmp(value + leaf->offset, (const char *)type->initial + leaf->offset, size) != 0)
            sum += lum_hash_step(leaf->path_hash, lum_hash_bytes(value + leaf->offset, size));
    }
    return sum;
}
