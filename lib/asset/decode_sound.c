/* Decoding a sound within its limits, whole or piece by piece. */
#include "asset/codec.h"

#include "base/compiler.h"
#include "base/memory.h"
#include "base/sized_struct.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FRAMES_AT_ONCE = 8192
};

static lum_driver sndfile = LUM_DRIVER("sndfile", lum_sound_driver, LUM_CODEC_VERSION);

struct lum_sound_reader {
    const lum_sound_driver *driver;
    lum_sound_file *file;
    lum_format container;
    lum_sound_data format;
    uint64_t position;
    bool adrift; /* after a failure the file may be anywhere */
};

typedef struct sound_block {
    lum_sound_data sound;
    _Alignas(16) float samples[];
} sound_block;

static lum_format format_of(const lum_sound_source *source)
{
    uint8_t head[LUM_MEDIA_HEAD_SIZE];
    const size_t size = (size_t)LUM_MIN(source->size, sizeof head);
    if (size && source->read(source->data, 0, head, size) != LUM_OK)
        return LUM_FORMAT_UNKNOWN;
    return lum_format_require(head, size, LUM_MEDIA_SOUND);
}

static lum_status check_format(const lum_sound_data *sound)
{
    if (sound->channel_count > LUM_MAX_CHANNELS)
        return lum_fail(LUM_ERROR_LIMIT, "the sound has %u channels, past the limit of %d", sound->channel_count,
                        LUM_MAX_CHANNELS);
    if (sound->rate > LUM_MAX_SAMPLE_RATE)
        return lum_fail(LUM_ERROR_LIMIT, "the sound's rate is %u Hz, past the limit of %d", sound->rate,
                        LUM_MAX_SAMPLE_RATE);
    if (sound->frame_count > UINT64_C(1) << 40)
        return lum_fail(LUM_ERROR_LIMIT, "the sound has %" PRIu64 " frames, past the limit of 2^40",
                        sound->frame_count);
    return sound->frame_count ? LUM_OK : lum_fail(LUM_ERROR_INVALID, "the sound is empty: it has no samples");
}

lum_sound_reader *lum_sound_reader_open(const lum_sound_source *source)
{
    const lum_format format = format_of(source);
    const lum_sound_driver *driver = format ? lum_driver_load(&sndfile) : NULL;
    lum_sound_reader *reader = driver ? lum_allocate(1, sizeof *reader, "a sound reader") : NULL;
    if (!reader)
        return NULL;
    reader->driver = driver;
    reader->container = format;
    reader->format.size = sizeof reader->format;
    reader->file = driver->open(source, format, &reader->format);
    if (reader->file && check_format(&reader->format) == LUM_OK)
        return reader;
    lum_sound_reader_close(reader);
    return NULL;
}

void lum_sound_reader_close(lum_sound_reader *reader)
{
    if (reader && reader->file)
        reader->driver->close(reader->file);
    free(reader);
}

const lum_sound_data *lum_sound_reader_format(const lum_sound_reader *reader)
{
    return &reader->format;
}

lum_status lum_sound_reader_read(lum_sound_reader *reader, float *samples, size_t frame_count, size_t *done)
{
    const size_t count = (size_t)LUM_MIN(frame_count, reader->format.frame_count - reader->position);
    *done = 0;
    if (!count)
        return LUM_OK;
    lum_status status = reader->adrift ? reader->driver->seek(reader->file, reader->position) : LUM_OK;
    if (status == LUM_OK)
        status = reader->driver->read(reader->file, samples, count);
    reader->adrift = status != LUM_OK;
    if (status == LUM_OK)
        reader->position += *done = count;
    return status;
}

lum_status lum_sound_reader_seek(lum_sound_reader *reader, uint64_t frame)
{
    if (frame > reader->format.frame_count)
        return lum_fail(LUM_ERROR_INVALID, "cannot seek to frame %" PRIu64 " of a sound that has %" PRIu64, frame,
                        reader->format.frame_count);
    reader->adrift |= frame != reader->position;
    reader->position = frame;
    return LUM_OK;
}

static lum_status read_memory(void *data, uint64_t offset, void *buffer, size_t size)
{
    const lum_bytes *bytes = data;
    memcpy(buffer, bytes->data + offset, size);
    return LUM_OK;
}

lum_sound_source lum_sound_source_in_memory(const lum_bytes *bytes)
{
    return (lum_sound_source){ bytes->size, read_memory, (void *)bytes };
}

static lum_status read_file(void *file, uint64_t offset, void *buffer, size_t size)
{
    return lum_file_read_at(file, offset, buffer, size, NULL);
}

lum_sound_source lum_sound_source_in_file(lum_file *file, uint64_t size)
{
    return (lum_sound_source){ size, read_file, file };
}

static sound_block *make_block(const lum_sound_data *format)
{
    const uint64_t frames = format->frame_count;
    const uint32_t channels = format->channel_count;
    if (frames > LUM_MAX_SAMPLES / channels) {
        lum_fail(LUM_ERROR_LIMIT, "the sound has %" PRIu64 " frames of %u channels, past the limit of %d samples",
                 frames, channels, LUM_MAX_SAMPLES);
        return NULL;
    }
    sound_block *block = lum_allocate(1, sizeof *block + (size_t)frames * channels * sizeof(float), "a sound");
    if (!block)
        return NULL;
    block->sound = *format;
    block->sound.samples = block->samples;
    return block;
}

static lum_sound_data *read_whole(lum_sound_reader *reader)
{
    const uint64_t frames = reader->format.frame_count;
    const uint32_t channels = reader->format.channel_count;
    sound_block *block = make_block(&reader->format);
    if (!block)
        return NULL;

    lum_time next_turn = 0;
    for (size_t at = 0, done; at < frames; at += done) {
        if (lum_decode_proceed(&next_turn) != LUM_OK ||
            lum_sound_reader_read(reader, block->samples + at * channels, FRAMES_AT_ONCE, &done) != LUM_OK) {
            free(block);
            return NULL;
        }
    }
    return &block->sound;
}

static bool is_long(const lum_sound_reader *reader)
{
    return reader->format.frame_count > LUM_LONG_SOUND / reader->format.channel_count;
}

/* Opening has refused a truncated file of any kind but FLAC, whose last frame must therefore be tried. */
static lum_sound_data *describe(lum_sound_reader *reader)
{
    float last[LUM_MAX_CHANNELS];
    if (reader->container == LUM_FORMAT_FLAC &&
        (lum_sound_reader_seek(reader, reader->format.frame_count - 1) != LUM_OK ||
         lum_sound_reader_read(reader, last, 1, &(size_t){ 0 }) != LUM_OK))
        return NULL;
    lum_sound_data *sound = lum_allocate(1, sizeof *sound, "a sound");
    if (sound)
        *sound = reader->format;
    return sound;
}

lum_status lum_sound_measure(const lum_sound_source *source, lum_sound_data **sound)
{
    lum_sound_reader *reader = lum_sound_reader_open(source);
    *sound = NULL;
    const bool measured = reader && (!is_long(reader) || (*sound = describe(reader)));
    lum_sound_reader_close(reader);
    return measured ? LUM_OK : lum_error_status();
}

lum_sound_data *lum_sound_decode(const void *bytes, size_t size)
{
    const lum_bytes file = { (char *)bytes, size };
    const lum_sound_source source = lum_sound_source_in_memory(&file);
    lum_sound_reader *reader = lum_sound_reader_open(&source);
    lum_sound_data *sound = !reader ? NULL : is_long(reader) ? describe(reader) : read_whole(reader);
    lum_sound_reader_close(reader);
    return sound;
}

lum_sound_data *lum_sound_copy(const lum_sound_data *given)
{
    lum_sound_data sound;
    if (lum_descriptor_read(&sound, sizeof sound, given, "its sound") != LUM_OK)
        return NULL;
    if (!sound.rate || !sound.channel_count || !sound.samples) {
        lum_fail(LUM_ERROR_INVALID, "a sound needs a rate, a channel count and samples");
        return NULL;
    }
    sound_block *block = check_format(&sound) == LUM_OK ? make_block(&sound) : NULL;
    if (!block)
        return NULL;
    for (size_t i = 0; i < sound.frame_count * sound.channel_count; i++)
        block->samples[i] = isfinite(sound.samples[i]) ? sound.samples[i] : 0;
    return &block->sound;
}
