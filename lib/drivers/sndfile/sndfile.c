/* WAV, FLAC, Ogg Vorbis, Opus and MP3 sounds, through libsndfile. */
#include "base/compiler.h"
#include "drivers/sndfile/probe.h"

#include <sndfile.h>
#include <string.h>

enum {
    SCRATCH_SAMPLES = 4096,
    MAX_ORDERED_CHANNELS = 8,
    VORBIS_PAGE_FRAMES = 256 * 1024, /* more than a page holds, with blocks of the usual size */
};

static const lum_driver_host *host;

/* libsndfile leaves the reason for a failed open in a global. The lock is let go wherever the source may park. */
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

struct lum_sound_file {
    SNDFILE *decoder; /* NULL after a failure, which leaves it in no state to go on */
    SF_INFO info;
    probe found;
    bool is_opening;
    sf_count_t offset, frame;
    input bytes;
};

static sf_count_t on_length(void *data)
{
    return (sf_count_t)((lum_sound_file *)data)->bytes.source.size;
}

static sf_count_t on_tell(void *data)
{
    return ((lum_sound_file *)data)->offset;
}

static sf_count_t on_seek(sf_count_t distance, int whence, void *data)
{
    lum_sound_file *file = data;
    sf_count_t offset = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? file->offset : on_length(file);
    if (__builtin_add_overflow(offset, distance, &offset) || offset < 0)
        return -1;
    return file->offset = offset;
}

static void apply_override(const field_override *change, uint64_t offset, uint8_t *buffer, size_t size)
{
    for (uint32_t i = 0; i < change->size; i++)
        if (change->offset + i - offset < size)
            buffer[change->offset + i - offset] = (uint8_t)(change->value >> 8 * i);
}

static sf_count_t on_read(void *buffer, sf_count_t size, void *data)
{
    lum_sound_file *file = data;
    const uint64_t offset = (uint64_t)file->offset;
    if (file->is_opening)
        pthread_mutex_unlock(&opening);
    const size_t done = input_copy(&file->bytes, offset, buffer, (size_t)LUM_MAX(size, 0));
    if (file->is_opening)
        pthread_mutex_lock(&opening);
    apply_override(&file->found.sample_bits, offset, buffer, done);
    apply_override(&file->found.data_size, offset, buffer, done);
    file->offset += (sf_count_t)done;
    return (sf_count_t)done;
}

static void drop_decoder(lum_sound_file *file)
{
    if (file->decoder)
        sf_close(file->decoder);
    file->decoder = NULL;
}

/* A failure of the source comes first, since whatever the decoder says follows from it. */
static lum_status give_up(lum_sound_file *file, const char *flaw, const char *detail)
{
    lum_status status = file->bytes.status;
    if (status == LUM_OK)
        status = host->fail(LUM_ERROR_INVALID, "the %s file %s%s", file->found.format_name, flaw, detail);
    drop_decoder(file);
    file->bytes.status = LUM_OK;
    return status;
}

static lum_status rewind_decoder(lum_sound_file *file)
{
    SF_VIRTUAL_IO callbacks = { .get_filelen = on_length, .seek = on_seek, .read = on_read, .tell = on_tell };
    const SF_INFO before = file->info;
    drop_decoder(file);
    file->info = (SF_INFO){ 0 };
    file->offset = file->frame = 0;

    file->is_opening = true;
    pthread_mutex_lock(&opening);
    file->decoder = sf_open_virtual(&callbacks, SFM_READ, &file->info, file);
    const int error = sf_error(NULL);
    pthread_mutex_unlock(&opening);
    file->is_opening = false;

    const bool changed = before.channels && before.channels != file->info.channels;
    if (before.channels)
        file->info = before;
    if (!file->decoder || file->bytes.status != LUM_OK)
        return give_up(file, "is damaged, or of a kind that libsndfile cannot read: ", sf_error_number(error));
    return changed ? give_up(file, "has changed while it was being read", "") : LUM_OK;
}

static int codec_of(const lum_sound_file *file)
{
    return file->info.format & SF_FORMAT_SUBMASK;
}

/* Decodes up to `count` frames, for nothing but to pass them. */
static void pass_frames(lum_sound_file *file, sf_count_t count)
{
    float scratch[SCRATCH_SAMPLES];
    const sf_count_t most = SCRATCH_SAMPLES / file->info.channels;
    for (sf_count_t done; count && (done = sf_readf_float(file->decoder, scratch, LUM_MIN(count, most))) > 0;) {
        file->frame += done;
        count -= done;
    }
}

/* libsndfile's seek in Vorbis is off within the last page, and spoils a block if it goes less than two seconds ahead.
 * Such stretches are decoded instead, as is a file that cannot seek at all. */
static lum_status seek_frame(lum_sound_file *file, uint64_t frame)
{
    const sf_count_t target = (sf_count_t)frame;
    const bool is_vorbis = codec_of(file) == SF_FORMAT_VORBIS;
    const sf_count_t last_landing = file->info.seekable ? file->info.frames - (is_vorbis ? VORBIS_PAGE_FRAMES : 0) : 0;
    const sf_count_t landing = LUM_MAX(LUM_MIN(target, last_landing), 0);
    if (!file->decoder || (!landing && file->frame > target)) {
        const lum_status status = rewind_decoder(file);
        if (status != LUM_OK)
            return status;
    }
    if (file->frame > target || landing - file->frame > (is_vorbis ? 3 * (sf_count_t)file->info.samplerate : 0))
        file->frame = sf_seek(file->decoder, landing, SEEK_SET);
    if (file->frame >= 0 && file->frame < target)
        pass_frames(file, target - file->frame);
    return file->frame == target && file->bytes.status == LUM_OK ? LUM_OK
                                                                 : give_up(file, "is truncated or damaged", "");
}

static lum_status settle_length(lum_sound_file *file)
{
    const sf_count_t counted = (sf_count_t)file->found.frame_count;
    if (counted > file->info.frames + file->info.frames / 100)
        return give_up(file, "has a varying bit rate and does not give its length; export it again", "");
    if (counted)
        file->info.frames = LUM_MIN(counted, file->info.frames);
    if (file->info.frames != SF_COUNT_MAX)
        return LUM_OK;

    /* It was written to a pipe. */
    pass_frames(file, SF_COUNT_MAX);
    if (file->bytes.status != LUM_OK || sf_error(file->decoder))
        return give_up(file, "is truncated or damaged", "");
    file->info.frames = file->frame;
    return rewind_decoder(file);
}

static bool has_vorbis_order(const lum_sound_file *file)
{
    const int codec = codec_of(file);
    return (codec == SF_FORMAT_VORBIS || codec == SF_FORMAT_OPUS) && file->info.channels > 2 &&
           file->info.channels <= MAX_ORDERED_CHANNELS;
}

static uint32_t speakers_of(const lum_sound_file *file)
{
    static const uint32_t usual[MAX_ORDERED_CHANNELS + 1] = { 0, 0x4, 0x3, 0x7, 0x33, 0x37, 0x3f, 0x70f, 0x63f };
    if (__builtin_popcount(file->found.speakers) == file->info.channels)
        return file->found.speakers;
    return file->info.channels <= MAX_ORDERED_CHANNELS ? usual[file->info.channels] : 0;
}

static void close_file(lum_sound_file *file)
{
    drop_decoder(file);
    host->release(file);
}

static lum_sound_file *open_file(const lum_sound_source *source, lum_format format, lum_sound_data *sound)
{
    lum_sound_file *file = host->allocate(1, sizeof *file, "the sound decoder");
    if (!file)
        return NULL;
    file->bytes.host = host;
    file->bytes.source = *source;
    if (probe_file(&file->bytes, format, &file->found) != LUM_OK || rewind_decoder(file) != LUM_OK ||
        settle_length(file) != LUM_OK) {
        close_file(file);
        return NULL;
    }
    sound->rate = (uint32_t)file->info.samplerate;
    sound->channel_count = (uint32_t)file->info.channels;
    sound->frame_count = (uint64_t)file->info.frames;
    sound->speakers = speakers_of(file);
    return file;
}

static void reorder_from_vorbis(float *samples, size_t frame_count, size_t channels)
{
    static const uint8_t sources[MAX_ORDERED_CHANNELS + 1][MAX_ORDERED_CHANNELS] = {
        [3] = { 0, 2, 1 },          [4] = { 0, 1, 2, 3 },          [5] = { 0, 2, 1, 3, 4 },
        [6] = { 0, 2, 1, 5, 3, 4 }, [7] = { 0, 2, 1, 6, 5, 3, 4 }, [8] = { 0, 2, 1, 7, 5, 6, 3, 4 },
    };
    for (float *frame = samples; frame < samples + frame_count * channels; frame += channels) {
        float stored[MAX_ORDERED_CHANNELS];
        memcpy(stored, frame, channels * sizeof *frame);
        for (size_t i = 0; i < channels; i++)
            frame[i] = stored[sources[channels][i]];
    }
}

static lum_status read_frames(lum_sound_file *file, float *samples, size_t frame_count)
{
    const size_t channels = (size_t)file->info.channels;
    const sf_count_t done = sf_readf_float(file->decoder, samples, (sf_count_t)frame_count);
    if (done != (sf_count_t)frame_count || file->bytes.status != LUM_OK || sf_error(file->decoder))
        return give_up(file, "is truncated or damaged", "");
    file->frame += done;

    for (size_t i = 0; i < frame_count * channels; i++)
        samples[i] = isfinite(samples[i]) ? samples[i] : 0;
    for (size_t i = 0; file->found.low_aligned && i < frame_count * channels; i++)
        samples[i] = samples[i] * 256 - (samples[i] * 256 >= 1 ? 2 : 0);
    if (has_vorbis_order(file))
        reorder_from_vorbis(samples, frame_count, channels);
    return LUM_OK;
}

static lum_status start(const lum_driver_host *given)
{
    host = given;
    return LUM_OK;
}

LUM_DRIVER_EXPORT const lum_sound_driver lum_driver_table = {
    .header = LUM_DRIVER_HEADER(lum_sound_driver, LUM_CODEC_VERSION, start),
    .open = open_file,
    .close = close_file,
    .read = read_frames,
    .seek = seek_frame,
};
