/* Decodes a long sound ahead of the mixer.
 *
 * A stream always goes round from the sound's end to its beginning. Whether to follow it there is the mixer's choice.
 */
#include "audio/stream.h"

#include "asset/codec.h"
#include "audio/mixer/downmix.h"
#include "base/memory.h"

#include <lumina/job.h>
#include <lumina/log.h>

#include <stdlib.h>

enum {
    SECONDS = 5,
    SMALLEST_RING = 1 << 18, /* frames */
    LARGEST_RING = 1 << 22,
    SAMPLES_AT_ONCE = 8192,
};

struct lum_stream {
    lum_feed feed;
    lum_scheduler *scheduler;
    const lum_asset_version *version;
    lum_counter job;
    lum_cancel_token cancel;

    /* The job's. */
    lum_file *file;
    lum_sound_reader *reader;
    float ring[];
};

lum_source_clip lum_clip_of(const lum_sound_data *sound)
{
    return (lum_source_clip){ .samples = sound->samples,
                              .length = (int64_t)sound->frame_count,
                              .rate = sound->rate,
                              .channel_count = sound->channel_count,
                              .speakers = sound->speakers };
}

lum_stream *lum_stream_create(lum_scheduler *scheduler, const lum_asset_version *version, int64_t frame, float pitch)
{
    size_t capacity = SMALLEST_RING;
    while (capacity < LARGEST_RING && (float)capacity < SECONDS * (float)version->sound->rate * LUM_MAX(pitch, 1))
        capacity *= 2;
    const size_t right = version->sound->channel_count > 1 ? capacity : 0;
    lum_stream *stream = lum_allocate(1, sizeof *stream + (right + capacity) * sizeof(float), "streaming a sound");
    if (!stream)
        return NULL;
    stream->feed = (lum_feed){ { stream->ring, stream->ring + right }, (int64_t)capacity, frame, frame, frame, false };
    stream->scheduler = scheduler;
    stream->version = version;
    return stream;
}

bool lum_stream_destroy(lum_stream *stream, bool waits)
{
    lum_cancel(&stream->cancel);
    if (!waits && !lum_counter_done(&stream->job))
        return false;
    lum_counter_wait(&stream->job);
    lum_sound_reader_close(stream->reader);
    lum_file_close(stream->file);
    free(stream);
    return true;
}

lum_feed *lum_stream_feed(lum_stream *stream)
{
    return &stream->feed;
}

static lum_status open_reader(lum_stream *stream)
{
    const lum_asset_version *version = stream->version;
    lum_sound_source source = lum_sound_source_in_memory(&version->bytes);
    if (version->path) {
        lum_file_info info = { .size = sizeof info };
        if (!(stream->file = lum_file_open(stream->scheduler, LUM_FILE(.path = version->path))) ||
            lum_file_get_info(stream->file, &info) != LUM_OK)
            return lum_error_status();
        source = lum_sound_source_in_file(stream->file, info.length);
    }
    if (!(stream->reader = lum_sound_reader_open(&source)))
        return lum_error_status();
    const lum_sound_data *now = lum_sound_reader_format(stream->reader), *then = version->sound;
    if (now->rate != then->rate || now->channel_count != then->channel_count || now->frame_count != then->frame_count)
        return lum_fail(LUM_ERROR_INVALID, "the file has changed since it was loaded");
    return LUM_OK;
}

static int64_t room_in(const lum_feed *feed)
{
    return atomic_load(&feed->tail) + feed->capacity - atomic_load(&feed->head);
}

/* Decodes up to `most` frames, as far as the end of the ring or of the sound. */
static lum_status decode_some(lum_stream *stream, int64_t most)
{
    float samples[SAMPLES_AT_ONCE];
    lum_feed *feed = &stream->feed;
    const lum_source_clip clip = lum_clip_of(stream->version->sound);
    const int64_t head = atomic_load(&feed->head), index = head % feed->capacity;
    size_t count = LUM_MIN((size_t)LUM_MIN(most, feed->capacity - index), SAMPLES_AT_ONCE / clip.channel_count);
    if (lum_sound_reader_seek(stream->reader, (uint64_t)(head % clip.length)) != LUM_OK ||
        lum_sound_reader_read(stream->reader, samples, count, &count) != LUM_OK)
        return lum_error_status();
    lum_fold(&clip, samples, count, feed->planes[0] + index, feed->planes[1] + index);
    atomic_store(&feed->head, head + (int64_t)count);
    return LUM_OK;
}

static void give_up(lum_stream *stream)
{
    if (lum_error_status() != LUM_ERROR_CANCELLED)
        LUM_LOG_ERROR("audio", "cannot go on playing \"%s\": %s", lum_version_name(stream->version),
                      lum_error_message());
    atomic_store(&stream->feed.broken, true);
}

static lum_status fill(void *data)
{
    lum_stream *stream = data;
    lum_status status = stream->reader ? LUM_OK : open_reader(stream);
    lum_time next_turn = 0;
    for (int64_t room; status == LUM_OK && (room = room_in(&stream->feed)) > 0;)
        if ((status = lum_decode_proceed(&next_turn)) == LUM_OK)
            status = decode_some(stream, room);
    if (status != LUM_OK)
        give_up(stream);
    return LUM_OK;
}

void lum_stream_refill(lum_stream *stream, bool waits)
{
    const lum_feed *feed = &stream->feed;
    if (lum_counter_done(&stream->job) && !atomic_load(&feed->broken) && room_in(feed) >= feed->capacity / 8 &&
        lum_job_submit(stream->scheduler,
                       LUM_JOB(.name = "stream a sound", .run = fill, .data = stream, .counter = &stream->job,
                               .cancel = &stream->cancel, .stack_size = LUM_DECODE_STACK_SIZE,
                               .priority = LUM_PRIORITY_NORMAL, .flags = LUM_JOB_LONG)) != LUM_OK)
        give_up(stream);
    if (waits)
        lum_counter_wait(&stream->job);
}
