/* Compares two states field by field and block by block. Only what the server has changed is written, so whatever else
 * the client has done to a replica stays. */
#include "replication/change_writer.h"

#include "replication/interpolation.h"
#include "replication/shadows.h"

enum {
    LONG_LIST = 1 << 20,
    EMPTY_LIST = 2 * sizeof(uint64_t),
};

void lum_changes_flush(lum_change_writer *writer)
{
    lum_vector *bytes = writer->out.bytes;
    if (!writer->out.failed && bytes->length > EMPTY_LIST)
        writer->out.failed = !writer->sink(writer->data, bytes->bytes, bytes->length);
    bytes->length = 0;
    lum_put(&writer->out, (const char[EMPTY_LIST]){ 0 }, EMPTY_LIST);
}

void lum_change_begin(lum_change_writer *writer, uint64_t handle, size_t kind)
{
    if (writer->out.bytes->length > LONG_LIST)
        lum_changes_flush(writer);
    lum_put_u64(&writer->out, lum_handle_without_life(handle));
    lum_put(&writer->out, &(uint8_t){ (uint8_t)kind }, 1);
}

lum_track *lum_track_of_shown(const lum_tracks *tracks, uint64_t handle)
{
    lum_track *named = lum_id_map_find(&tracks->by_id, lum_replicated_id(handle));
    return named && named->shown.state && named->shown.handle == handle ? named : NULL;
}

void lum_track_await(lum_change_writer *writer, lum_track *track, uint64_t handle)
{
    lum_track *named = lum_track_obtain(writer->tracks, lum_replicated_id(handle));
    const size_t count = named ? LUM_ITEM_COUNT(&named->waiters, lum_track *) : 0;
    if (!count || LUM_ITEMS(&named->waiters, lum_track *)[count - 1] != track)
        writer->out.failed |=
            !named || !lum_vector_append(&named->waiters, &track, sizeof(lum_track *), "the replicas");
}

/* Handles among packed bytes. */
typedef struct handles {
    lum_change_writer *writer;
    lum_track *track;
    char *bytes;
    uint64_t last;
} handles;

/* For bytes that have just been written. */
static bool finish_reference(void *data, size_t offset)
{
    const handles *own = data;
    const uint64_t handle = lum_handle_load(own->bytes + offset);
    const bool is_shown = !handle || lum_track_of_shown(own->writer->tracks, handle);
    memcpy(own->bytes + offset, &(uint64_t){ is_shown ? lum_handle_without_life(handle) : 0 }, sizeof handle);
    if (!is_shown)
        lum_track_await(own->writer, own->track, handle);
    return true;
}

static bool put_asset(void *data, size_t offset)
{
    handles *own = data;
    const lum_asset asset = { lum_handle_load(own->bytes + offset) };
    if (asset.id && asset.id != own->last) {
        lum_change_begin(own->writer, 0, LUM_CHANGE_ASSET);
        lum_put_asset_name(&own->writer->out, own->writer->tracks->codec->assets, asset);
    }
    own->last = asset.id;
    return true;
}

/* Returns the copy, or NULL after a failure. */
static char *put_bytes(lum_change_writer *writer, const void *bytes, size_t size)
{
    lum_put(&writer->out, bytes, size);
    return writer->out.failed ? NULL : writer->out.bytes->bytes + writer->out.bytes->length - size;
}

/* One type of one replica. */
typedef struct part {
    lum_track *track;
    size_t code;
    const lum_wire_type *wire_type;
    const uint32_t *words;
    const uint32_t *old_words; /* NULL if every field is to be written */
} part;

static const lum_channel *channels_of(const part *own, const lum_wire_field *field)
{
    const bool has_channels =
        own->track->shown.state->archetype->is_interpolated && lum_wire_field_is_interpolated(field);
    return has_channels ? own->track->motion->channels + field->first_channel : NULL;
}

static bool has_changed(const part *own, const lum_wire_field *field)
{
    const lum_channel *channels = channels_of(own, field);
    if (!field->word_count)
        return false;
    if (!own->old_words || (field->leaf->scalar == LUM_TYPE_ENTITY && own->track->has_new_references))
        return true;
    for (size_t i = 0; channels && i < field->leaf->count; i++)
        if (channels[i].has_changed)
            return true;
    return !channels && own->words != own->old_words &&
           memcmp(own->words + field->word, own->old_words + field->word, field->word_count * sizeof(uint32_t)) != 0;
}

static void put_field(lum_change_writer *writer, const part *own, const lum_wire_field *field)
{
    const lum_leaf *leaf = field->leaf;
    const lum_channel *channels = channels_of(own, field);
    const bool is_exact = lum_sample_is_exact(&own->track->shown);
    if (!channels && (is_exact || field->precision == 0)) {
        handles copy = { writer, own->track, put_bytes(writer, own->words + field->word, lum_leaf_size(leaf)), 0 };
        for (size_t i = 0; copy.bytes && leaf->scalar == LUM_TYPE_ENTITY && i < leaf->count; i++)
            finish_reference(&copy, i * sizeof(uint64_t));
        return;
    }
    for (size_t i = 0; i < leaf->count; i++) {
        const double number =
            channels ? channels[i].value : lum_wire_field_number(field, own->words + field->word, false, i);
        if (leaf->scalar == LUM_TYPE_FLOAT)
            lum_put(&writer->out, &(float){ (float)number }, sizeof(float));
        else
            lum_put_double(&writer->out, number);
    }
}

static void put_value(lum_change_writer *writer, const part *own)
{
    const lum_wire_field *fields = own->wire_type->fields;
    const size_t count = own->wire_type->field_count, mask_size = (count + 7) / 8;
    uint8_t mask[LUM_MAX_LEAVES / 8];
    bool has_any = !own->old_words;
    memset(mask, 0, mask_size);
    for (size_t i = 0; i < count; i++) {
        if (!has_changed(own, &fields[i]))
            continue;
        mask[i / 8] |= (uint8_t)(1u << i % 8);
        has_any = true;
        handles assets = { writer, own->track, (char *)(own->words + fields[i].word), 0 };
        for (size_t k = 0; fields[i].leaf->scalar == LUM_TYPE_ASSET && k < fields[i].leaf->count; k++)
            put_asset(&assets, k * sizeof(uint64_t));
    }
    if (!has_any)
        return;
    lum_change_begin(writer, own->track->shown.handle, own->code);
    lum_put(&writer->out, mask, mask_size);
    for (size_t i = 0; i < count; i++)
        if (mask[i / 8] >> i % 8 & 1)
            put_field(writer, own, &fields[i]);
}

static void put_block(lum_change_writer *writer, lum_track *track, lum_buffer_change change,
                      const lum_buffer_copy *copy, size_t index)
{
    const lum_type *type = writer->tracks->codec->schema->types[copy->code].type;
    handles own = { writer, track, (char *)copy->blocks[index]->words, 0 };
    change.first = (uint32_t)(index * lum_chunk_length_of(type));
    change.written = (uint32_t)lum_buffer_copy_length(copy, type, index);
    lum_packed_visit_handles(type, change.written, LUM_TYPE_ASSET, put_asset, &own);
    lum_change_begin(writer, track->shown.handle, LUM_CHANGE_BUFFER);
    lum_put(&writer->out, &change, sizeof change);
    if ((own.bytes = put_bytes(writer, own.bytes, (size_t)change.written * type->packed_size)))
        lum_packed_visit_handles(type, change.written, LUM_TYPE_ENTITY, finish_reference, &own);
}

static bool is_same_block(const lum_state_block *a, const lum_state_block *b)
{
    return a == b ||
           (a->word_count == b->word_count && memcmp(a->words, b->words, a->word_count * sizeof(uint32_t)) == 0);
}

static void put_buffer(lum_change_writer *writer, lum_track *track, lum_buffer_change change,
                       const lum_buffer_copy *copy, const lum_buffer_copy *old)
{
    const bool is_stale =
        copy && track->has_new_references && writer->tracks->codec->schema->types[copy->code].has_references;
    const bool has_old = copy && old && old->code == copy->code;
    if (copy == old && !is_stale)
        return;
    change.element_code = copy ? (uint8_t)copy->code : LUM_NO_BUFFER;
    change.count = copy ? copy->count : 0;
    if (!has_old || old->count != copy->count) {
        lum_change_begin(writer, track->shown.handle, LUM_CHANGE_BUFFER);
        lum_put(&writer->out, &change, sizeof change);
    }
    for (size_t i = 0; copy && i < copy->block_count; i++) {
        const bool has_grown = !has_old || (old->count < copy->count && i + 1 >= old->block_count);
        if (is_stale || has_grown || !is_same_block(copy->blocks[i], old->blocks[i]))
            put_block(writer, track, change, copy, i);
    }
}

static void put_buffers(lum_change_writer *writer, const part *own, const lum_entity_state *old)
{
    size_t next = 0;
    for (uint32_t leaf = 0; leaf < own->wire_type->field_count; leaf++) {
        const lum_leaf *holder = own->wire_type->fields[leaf].leaf;
        for (uint32_t i = 0; holder->scalar == LUM_TYPE_BUFFER && i < holder->count; i++, next++)
            put_buffer(writer, own->track, (lum_buffer_change){ (uint8_t)own->code, 0, (uint16_t)leaf, .index = i },
                       lum_entity_state_buffer(own->track->shown.state, own->code, next),
                       lum_entity_state_buffer(old, own->code, next));
    }
}

/* The replica has that type. */
static part part_of(const lum_change_writer *writer, lum_track *track, size_t code)
{
    const lum_entity_state *state = track->shown.state;
    return (part){ track, code, &writer->tracks->codec->schema->types[code],
                   state->words + state->archetype->word_of[code], NULL };
}

static void remove_old_name(lum_change_writer *writer, const part *own, const lum_entity_state *old)
{
    const uint32_t *name = lum_entity_state_words(old, own->code);
    if (name && memcmp(name, own->words, sizeof(lum_name)) != 0)
        lum_change_begin(writer, own->track->shown.handle, own->code + LUM_REMOVAL);
}

void lum_changes_put_whole(lum_change_writer *writer, lum_track *track, size_t code)
{
    const part own = part_of(writer, track, code);
    put_value(writer, &own);
}

/* A parent is written only when it changes, since the client may have given the replica one of its own. */
void lum_changes_put_differences(lum_change_writer *writer, lum_track *track, const lum_sample *before)
{
    const lum_archetype *archetype = track->shown.state->archetype,
                        *old = before->state ? before->state->archetype : NULL;
    for (size_t i = 0; old && old != archetype && i < old->code_count; i++)
        if (!lum_archetype_has(archetype, old->codes[i]) && old->codes[i] != LUM_CODE_FAMILY)
            lum_change_begin(writer, track->shown.handle, old->codes[i] + LUM_REMOVAL);
    for (size_t i = 0; i < archetype->code_count; i++) {
        part own = part_of(writer, track, archetype->codes[i]);
        own.old_words =
            old && old->is_exact == archetype->is_exact ? lum_entity_state_words(before->state, own.code) : NULL;
        if (own.wire_type->type->id == LUM_NAME.id)
            remove_old_name(writer, &own, old ? before->state : NULL);
        else if (own.code != LUM_CODE_FAMILY)
            put_value(writer, &own);
        if (own.wire_type->has_buffers)
            put_buffers(writer, &own, before->state);
    }
    if ((old ? lum_sample_parent(before) : 0) != lum_sample_parent(&track->shown)) {
        lum_change_begin(writer, track->shown.handle, LUM_CODE_FAMILY);
        lum_put(&writer->out, &(uint8_t){ 1 }, 1);
        lum_put_u64(&writer->out, lum_handle_without_life(lum_sample_parent(&track->shown)));
    }
}

void lum_changes_put_restore(lum_change_writer *writer, lum_track *track)
{
    for (size_t code = 0; code < LUM_CODE_PREDICTED; code++) {
        const lum_type *type = writer->tracks->codec->schema->types[code].type;
        if (!type || type->kind != LUM_KIND_COMPONENT || type->setter)
            continue;
        if (lum_archetype_has(track->shown.state->archetype, code))
            lum_changes_put_whole(writer, track, code);
        else
            lum_change_begin(writer, track->shown.handle, code + LUM_REMOVAL);
    }
}
