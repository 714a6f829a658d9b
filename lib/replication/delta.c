/* Writes and reads deltas. delta.h has the format. */
#include "replication/delta.h"

#include "asset/replay_check.h"
#include "replication/varint.h"

enum {
    GROUP = 7,
    MORE = 0x80,
    SAME_BUFFER = 0,
    NO_BUFFER = 1,
    FIRST_BUFFER_CODE = 2,
};

static const char what[] = "an update";

void lum_put_asset_name(lum_writer *writer, lum_assets *assets, lum_asset asset)
{
    const lum_asset_note note = lum_assets_note_of(assets, asset);
    lum_put(writer, &note.raw, 1);
    lum_put_string(writer, note.name);
}

bool lum_take_asset_name(lum_reader *reader, lum_assets *assets)
{
    lum_asset_note note = { .raw = lum_take_byte(reader) };
    note.name = lum_take_string(reader);
    if (note.name && *note.name && lum_assets_learn_name(assets, &note) != LUM_OK)
        lum_reader_abandon(reader);
    return !reader->failed;
}

/* Words, with those that they are a delta from, as either direction sees them. */
typedef struct word_run {
    lum_delta_codec *codec;
    lum_writer *writer; /* or else */
    lum_reader *reader;
    uint32_t *words;
    const uint32_t *base;
    size_t count;
    const uint8_t *code_of_word; /* NULL in a block */
} word_run;

static LUM_INLINE void put_words(const word_run *run)
{
    lum_vector *bytes = run->writer->bytes;
    if (run->writer->failed ||
        (run->writer->failed = !lum_vector_reserve(bytes, bytes->length + 6 * run->count + 8, what)))
        return;
    const uint32_t *words = run->words, *base = run->base;
    uint8_t *at = (uint8_t *)bytes->bytes + bytes->length, *last_mask = NULL;
    for (size_t first = 0, skipped = 0; first < run->count; first += GROUP) {
        unsigned mask = 0;
        for (size_t i = 0; i < LUM_MIN(run->count - first, GROUP); i++)
            mask |= (unsigned)(words[first + i] != base[first + i]) << i;
        skipped += !mask;
        if (!mask)
            continue;
        if (last_mask)
            *last_mask |= MORE;
        if (skipped) {
            *at++ = MORE;
            at = lum_varint_write(at, skipped);
            skipped = 0;
        }
        *(last_mask = at++) = (uint8_t)mask;
        for (; mask; mask &= mask - 1) {
            const size_t word = first + (size_t)__builtin_ctz(mask);
            const uint8_t *start = at;
            at = lum_varint_write(at, lum_zigzag(words[word] - base[word]));
            if (run->code_of_word)
                run->codec->bytes[run->code_of_word[word]] += (uint64_t)(at - start);
        }
    }
    if (!last_mask)
        *at++ = 0;
    bytes->length = (size_t)((char *)at - bytes->bytes);
}

static void take_words(const word_run *run)
{
    lum_reader *reader = run->reader;
    memcpy(run->words, run->base, run->count * sizeof *run->words);
    for (size_t first = 0, mask = MORE; mask & MORE && !reader->failed;) {
        mask = lum_take_byte(reader);
        for (unsigned left = (unsigned)(mask % MORE); left; left &= left - 1) {
            const size_t word = first + (size_t)__builtin_ctz(left), before = reader->left;
            if (word >= run->count) {
                lum_reader_refuse(reader, "it changes a field that is not there");
                return;
            }
            run->words[word] += lum_unzigzag((uint32_t)lum_take_varint(reader));
            if (run->code_of_word)
                run->codec->bytes[run->code_of_word[word]] += before - reader->left;
        }
        first += GROUP * (mask == MORE ? (uint32_t)lum_take_varint(reader) : (size_t)1);
    }
}

static bool convey_name(void *data, size_t offset)
{
    const word_run *run = data;
    const lum_asset asset = { lum_handle_load((const char *)run->words + offset) };
    if (!asset.id || asset.id == lum_handle_load((const char *)run->base + offset))
        return true;
    if (run->reader)
        return lum_take_asset_name(run->reader, run->codec->assets);
    lum_put_asset_name(run->writer, run->codec->assets, asset);
    return true;
}

static void convey_names(word_run *run, const lum_archetype *archetype)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&archetype->assets, uint32_t); i++)
        convey_name(run, LUM_ITEMS(&archetype->assets, uint32_t)[i] * sizeof(uint32_t));
}

/* The baseline's words, in the places that they have in another archetype. Returns NULL after lum_fail. */
static const uint32_t *rebase(lum_delta_codec *codec, const lum_archetype *archetype, const lum_entity_state *baseline)
{
    if (LUM_LIKELY(baseline && baseline->archetype == archetype))
        return baseline->words;
    if (!baseline || baseline->archetype->is_exact != archetype->is_exact)
        return archetype->blank;
    if (!lum_vector_reserve(&codec->scratch, (archetype->word_count + 1) * sizeof(uint32_t), what))
        return NULL;
    uint32_t *base = memcpy(codec->scratch.bytes, archetype->blank, archetype->word_count * sizeof *base);
    for (const uint8_t *code = archetype->codes; code < archetype->codes + archetype->code_count; code++) {
        const uint32_t *kept = lum_entity_state_words(baseline, *code);
        if (kept)
            memcpy(base + archetype->word_of[*code], kept, codec->schema->types[*code].word_count * sizeof *base);
    }
    return base;
}

static lum_state_block *old_block(const lum_buffer_copy *old, const lum_buffer_copy *copy, size_t index)
{
    return old && old->code == copy->code && index < old->block_count ? old->blocks[index] : NULL;
}

/* Writes or reads one block, from the old one cut or padded to its length. Returns false after lum_fail. */
static bool convey_block(word_run run, const lum_buffer_copy *copy, size_t index, const lum_state_block *old)
{
    const lum_type *type = run.codec->schema->types[copy->code].type;
    lum_vector *scratch = &run.codec->scratch;
    run.words = copy->blocks[index]->words;
    run.count = copy->blocks[index]->word_count;
    if (!lum_vector_reserve(scratch, (run.count + 1) * sizeof(uint32_t), what))
        return false;
    run.base = memset(scratch->bytes, 0, run.count * sizeof(uint32_t));
    if (old)
        memcpy(scratch->bytes, old->words, LUM_MIN(old->word_count, run.count) * sizeof(uint32_t));
    if (run.reader)
        take_words(&run);
    else
        put_words(&run);
    return lum_packed_visit_handles(type, lum_buffer_copy_length(copy, type, index), LUM_TYPE_ASSET, convey_name, &run);
}

static void put_buffer(lum_delta_codec *codec, lum_writer *writer, const lum_buffer_copy *copy,
                       const lum_buffer_copy *old)
{
    const size_t start = writer->bytes->length;
    lum_put_varint(writer, copy == old ? SAME_BUFFER : !copy ? NO_BUFFER : FIRST_BUFFER_CODE + copy->code);
    if (copy == old || !copy)
        return;
    lum_put_varint(writer, copy->count);
    for (size_t i = 0, next = 0; i < copy->block_count && !writer->failed; i++) {
        const lum_state_block *block = copy->blocks[i], *before = old_block(old, copy, i);
        if (block == before || (before && before->word_count == block->word_count &&
                                memcmp(before->words, block->words, block->word_count * sizeof(uint32_t)) == 0))
            continue;
        lum_put_varint(writer, i - next + 1);
        writer->failed |= !convey_block((word_run){ codec, .writer = writer }, copy, i, before);
        next = i + 1;
    }
    lum_put_varint(writer, 0);
    codec->bytes[copy->code] += writer->bytes->length - start;
}

static void take_blocks(lum_delta_codec *codec, lum_reader *reader, lum_buffer_copy *copy, const lum_buffer_copy *old)
{
    const lum_type *type = codec->schema->types[copy->code].type;
    uint64_t distance = lum_take_varint(reader);
    for (size_t i = 0; i < copy->block_count && !reader->failed; i++) {
        const size_t word_count = lum_buffer_copy_word_count(copy, type, i);
        lum_state_block *before = old_block(old, copy, i);
        if (distance && !--distance) {
            if (!(copy->blocks[i] = lum_state_block_create(word_count)) ||
                !convey_block((word_run){ codec, .reader = reader }, copy, i, before))
                lum_reader_abandon(reader);
            distance = lum_take_varint(reader);
        } else if (before && before->word_count == word_count) {
            copy->blocks[i] = LUM_SHARE(before);
        } else {
            lum_reader_refuse(reader, "a part of a buffer is missing");
        }
    }
    if (distance)
        lum_reader_refuse(reader, "it changes a buffer past its end");
}

/* `room` is what the state's buffers may still take. */
static lum_buffer_copy *take_buffer(lum_delta_codec *codec, lum_reader *reader, lum_buffer_copy *old, size_t *room)
{
    const size_t before = reader->left;
    const uint64_t kind = lum_take_varint(reader), code = kind - FIRST_BUFFER_CODE;
    if (kind < FIRST_BUFFER_CODE)
        return kind == SAME_BUFFER ? LUM_SHARE(old) : NULL;
    const lum_type *type = code < codec->schema->count ? codec->schema->types[code].type : NULL;
    const uint64_t count = lum_take_varint(reader);
    if (!type || type->kind != LUM_KIND_BUFFER || count > *room / type->size) {
        lum_reader_refuse(reader, "a buffer is too large, or of a type that is not replicated");
        return NULL;
    }
    *room -= count * type->size;
    lum_buffer_copy *copy = lum_buffer_copy_create(codec->schema, (uint32_t)code, count);
    if (copy)
        take_blocks(codec, reader, copy, old);
    else
        lum_reader_abandon(reader);
    codec->bytes[code] += before - reader->left;
    return copy;
}

void lum_delta_put(lum_delta_codec *codec, lum_writer *writer, const lum_entity_state *state,
                   const lum_entity_state *baseline)
{
    const lum_archetype *archetype = state->archetype;
    if (LUM_UNLIKELY(!baseline || baseline->archetype != archetype)) {
        lum_put(writer, &archetype->code_count, 1);
        lum_put(writer, archetype->codes, archetype->code_count);
    }
    word_run run = { codec,
                     writer,
                     NULL,
                     (uint32_t *)state->words,
                     rebase(codec, archetype, baseline),
                     archetype->word_count,
                     archetype->code_of_word };
    if ((writer->failed |= !run.base))
        return;
    put_words(&run);
    convey_names(&run, archetype);
    for (size_t place = 0, next = 0; next < archetype->buffer_count; place++)
        for (size_t i = 0; i < lum_archetype_buffer_count(archetype, place); i++)
            put_buffer(codec, writer, lum_entity_state_buffers(state)[next++],
                       lum_entity_state_buffer(baseline, archetype->codes[place], i));
}

static const lum_archetype *take_archetype(lum_delta_codec *codec, lum_reader *reader)
{
    const size_t count = lum_take_byte(reader);
    const uint8_t *codes = (const uint8_t *)lum_take(reader, count, 1);
    for (size_t i = 0; codes && i < count; i++) {
        const lum_type *type = codes[i] < LUM_CODE_COUNT ? codec->schema->types[codes[i]].type : NULL;
        if (!type || type->kind == LUM_KIND_BUFFER || (i && codes[i] <= codes[i - 1]))
            lum_reader_refuse(reader, "it has a component that is not replicated");
    }
    return reader->failed ? NULL : lum_archetype_obtain(codec->archetypes, codec->schema, codes, count);
}

lum_entity_state *lum_delta_take(lum_delta_codec *codec, lum_reader *reader, bool has_archetype,
                                 const lum_entity_state *baseline)
{
    const lum_archetype *archetype = has_archetype || !baseline ? take_archetype(codec, reader) : baseline->archetype;
    const uint32_t *base = archetype ? rebase(codec, archetype, baseline) : NULL;
    lum_entity_state *state = base ? lum_entity_state_create(archetype) : NULL;
    if (!state) {
        lum_reader_abandon(reader);
        return NULL;
    }
    word_run run = { codec, NULL, reader, state->words, base, archetype->word_count, archetype->code_of_word };
    take_words(&run);
    convey_names(&run, archetype);
    size_t room = LUM_MAX_STATE_SIZE;
    for (size_t place = 0, next = 0; next < archetype->buffer_count; place++)
        for (size_t i = 0; i < lum_archetype_buffer_count(archetype, place); i++)
            lum_entity_state_buffers(state)[next++] =
                take_buffer(codec, reader, lum_entity_state_buffer(baseline, archetype->codes[place], i), &room);
    if (!reader->failed)
        return state;
    lum_entity_state_release(state);
    return NULL;
}
