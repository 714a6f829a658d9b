/* Makes, finds and destroys buffers. */
#include "world/buffer.h"

#include "world/access_check.h"
#include "world/former_names.h"
#include "world/unknown_fields.h"

#include <inttypes.h>

/* The top of a handle is that of its type's name hash, which catches most handles given with the wrong type. One
 * bit of it is inverted in the local world. */
#define TYPE_MARK (UINT64_C(0xffff) << 48)

bool lum_buffer_body_resize(lum_buffer_body *body, const lum_type *type, size_t count)
{
    if (count > LUM_MAX_BUFFER_SIZE / type->size) {
        lum_fail(LUM_ERROR_LIMIT, "a buffer of %zu %s is past the limit of 1 GiB", count, type->name);
        return false;
    }
    if (!lum_vector_reserve(&body->values, LUM_MAX(count * type->size, 1), type->name))
        return false;
    body->values.length = count * type->size;
    return true;
}

static bool resize(lum_buffer_body *body, const lum_type *type, size_t count)
{
    const size_t old_count = body->values.length / type->size;
    if (!lum_buffer_body_resize(body, type, count))
        return false;
    if (count > old_count)
        lum_type_fill(type, body->values.bytes + old_count * type->size, count - old_count);
    return true;
}

/* A buffer of one chunk never needs memory for its versions. */
void lum_buffer_note_write(const lum_store *store, const lum_type *type, lum_buffer_body *body, size_t first,
                           size_t count)
{
    lum_storage *storage = &store->storages[type->id];
    const uint64_t version = lum_store_version(store);
    lum_versions_raise_one(&storage->versions, (size_t)(body - lum_storage_body(storage, 0)), version);
    if (count == SIZE_MAX || body->values.length <= LUM_CHUNK_BYTES) {
        lum_versions_raise_all(&body->versions, version);
        return;
    }
    const size_t length = lum_chunk_length_of(type);
    lum_versions_raise(&body->versions, first / length, (first + count + length - 1) / length, version);
}

static void release(const lum_store *store, lum_storage *storage, uint32_t index)
{
    lum_buffer_body_free(lum_storage_body(storage, index));
    lum_versions_raise_one(&storage->versions, index, lum_store_version(store));
    lum_slots_release(&storage->slots, index);
}

/* lum_buffer_create, with no question of who is calling. */
static lum_buffer add_buffer(lum_world *world, const lum_type *element, size_t count, lum_entity owner)
{
    lum_storage *storage = &world->store.storages[element->id];
    lum_buffer_body body = { .owner = lum_world_resolve(world, owner),
                             .stamp = world->store.clock,
                             .serial = world->store.serial };
    if (!lum_vector_reserve(&storage->bodies, (storage->slots.count + 1) * sizeof body, "buffers") ||
        !lum_slots_reserve(&storage->slots, 1, "buffers") || !resize(&body, element, count))
        return (lum_buffer){ 0 };
    const uint64_t handle = lum_slots_take(&storage->slots, 1, 0);
    *lum_storage_body(storage, (uint32_t)handle) = body;
    lum_buffer_note_write(&world->store, element, lum_storage_body(storage, (uint32_t)handle), 0, SIZE_MAX);
    return (lum_buffer){ handle | ((element->name_hash ^ world->store.entities.tag) & TYPE_MARK) };
}

lum_buffer_body *lum_buffer_find(const lum_world *world, const lum_type *element, lum_buffer buffer)
{
    const lum_storage *storage = &world->store.storages[element->id];
    buffer.id ^= world->store.entities.tag;
    const bool is_marked =
        !((buffer.id ^ element->name_hash) & TYPE_MARK) || lum_former_is_name(element, buffer.id, TYPE_MARK);
    return is_marked && lum_slots_find(&storage->slots, buffer.id & ~TYPE_MARK)
               ? lum_storage_body(storage, (uint32_t)buffer.id)
               : NULL;
}

lum_buffer_body *lum_buffer_sole(const lum_world *world, lum_component type)
{
    const lum_storage *storage = &world->store.storages[type.id];
    for (uint32_t i = 0; i < storage->slots.count; i++)
        if (lum_slots_at(&storage->slots, i)->table)
            return lum_storage_body(storage, i);
    return NULL;
}

lum_buffer_body *lum_buffer_resize_sole(lum_world *world, lum_component type, size_t count, size_t first)
{
    const lum_type *element = lum_world_type(world, type);
    if (!lum_buffer_sole(world, type) && !add_buffer(world, element, 0, (lum_entity){ 0 }).id)
        return NULL;
    lum_buffer_body *body = lum_buffer_sole(world, type);
    if (!body || !lum_buffer_body_resize(body, element, count))
        return NULL;
    lum_buffer_note_write(&world->store, element, body, first, count - first);
    return body;
}

void *lum_buffer_edit_element(lum_world *world, lum_component type, lum_buffer_body *body, size_t index)
{
    const lum_type *element = lum_world_type(world, type);
    lum_buffer_note_write(&world->store, element, body, index, 1);
    return body->values.bytes + index * element->size;
}

lum_buffer lum_buffer_create(lum_world *world, lum_component type, size_t count, lum_entity owner)
{
    lum_caller caller;
    const lum_type *element = lum_caller_open(&caller, world, __func__, type, LUM_KIND_BUFFER, LUM_ACCESS_WRITE);
    if (!element || !lum_caller_check_entity(&caller, owner))
        return (lum_buffer){ 0 };
    if (owner.id && !lum_entity_alive(world, owner)) {
        lum_fail(LUM_ERROR_NOT_FOUND, "cannot make a buffer of %s: its owner is dead", element->name);
        return (lum_buffer){ 0 };
    }
    return add_buffer(world, element, count, owner);
}

/* Returns NULL after lum_fail. */
static lum_buffer_body *open_body(lum_world *world, const char *function, lum_component type, lum_buffer buffer,
                                  lum_access wanted)
{
    lum_caller caller;
    const lum_type *element = lum_caller_open(&caller, world, function, type, LUM_KIND_BUFFER, wanted);
    if (!element)
        return NULL;
    lum_buffer_body *body = lum_buffer_find(world, element, buffer);
    if (!body) {
        lum_fail(LUM_ERROR_NOT_FOUND, "%s: buffer %#" PRIx64 " has been destroyed, or is not of %s in %s", function,
                 buffer.id, element->name, lum_world_name(world));
        return NULL;
    }
    return body;
}

static void stamp(lum_world *world, lum_component type, lum_buffer_body *body, size_t first, size_t count)
{
    body->stamp = world->store.clock;
    lum_buffer_note_write(&world->store, lum_world_type(world, type), body, first, count);
}

lum_status lum_buffer_destroy(lum_world *world, lum_buffer buffer, lum_component type)
{
    if (!open_body(world, __func__, type, buffer, LUM_ACCESS_WRITE))
        return lum_error_status();
    release(&world->store, &world->store.storages[type.id], (uint32_t)buffer.id);
    return LUM_OK;
}

lum_status lum_buffer_resize(lum_world *world, lum_buffer buffer, lum_component type, size_t count)
{
    lum_buffer_body *body = open_body(world, __func__, type, buffer, LUM_ACCESS_WRITE);
    if (!body)
        return lum_error_status();
    const size_t kept = LUM_MIN(count, body->values.length / lum_world_type(world, type)->size);
    if (!resize(body, lum_world_type(world, type), count))
        return lum_error_status();
    stamp(world, type, body, kept, count - kept);
    lum_store_forget_unknown(&world->store, lum_world_type(world, type), buffer.id & ~TYPE_MARK, count);
    return LUM_OK;
}

static void *elements_of(const lum_world *world, lum_component type, const lum_buffer_body *body, size_t *count)
{
    if (count)
        *count = body ? body->values.length / lum_world_type(world, type)->size : 0;
    return body ? body->values.bytes : NULL;
}

const void *lum_buffer_read(lum_world *world, lum_buffer buffer, lum_component type, size_t *count)
{
    return elements_of(world, type, open_body(world, __func__, type, buffer, LUM_ACCESS_READ), count);
}

void *lum_buffer_write(lum_world *world, lum_buffer buffer, lum_component type, size_t *count)
{
    lum_buffer_body *body = open_body(world, __func__, type, buffer, LUM_ACCESS_WRITE);
    if (body)
        stamp(world, type, body, 0, SIZE_MAX);
    return elements_of(world, type, body, count);
}

void *lum_buffer_write_range(lum_world *world, lum_buffer buffer, lum_component type, size_t first, size_t count)
{
    lum_buffer_body *body = open_body(world, __func__, type, buffer, LUM_ACCESS_WRITE);
    if (!body)
        return NULL;
    const lum_type *element = lum_world_type(world, type);
    const size_t length = body->values.length / element->size;
    if (first > length || count > length - first) {
        lum_fail(LUM_ERROR_INVALID, "%s: %zu elements from index %zu do not fit in a buffer of %zu %s; resize it first",
                 __func__, count, first, length, element->name);
        return NULL;
    }
    stamp(world, type, body, first, count);
    return body->values.bytes + first * element->size;
}

void lum_buffers_sweep(lum_world *world)
{
    lum_store *store = &world->store;
    for (size_t id = 0; store->deaths && id < world->type_end; id++) {
        lum_storage *storage = &store->storages[id];
        for (uint32_t i = 0; i < storage->slots.count; i++) {
            const lum_entity owner = lum_storage_body(storage, i)->owner;
            if (owner.id && !lum_slots_find(&store->entities, owner.id))
                release(store, storage, i);
        }
    }
    store->deaths = false;
}
