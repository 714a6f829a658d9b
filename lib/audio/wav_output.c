/* Writes the mixer's output to a WAV file.
 *
 * The mixer is driven here as a device would drive it, except that it waits for the streams. So nothing depends on how
 * fast the machine is. */
#include "audio/wav_output.h"

#include "base/compiler.h"
#include "base/memory.h"
#include "base/status.h"

#include <endian.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    RATE = 48000,
    FRAME_SIZE = 2 * sizeof(float),
    FRAMES_AT_ONCE = 1024,
    MOST_FRAMES = RATE * 3 * 60 * 60, /* which keeps the file under the 4 GiB that its header can count */
};

typedef struct __attribute__((packed)) wav_header {
    char riff[4];
    uint32_t riff_size;
    char wave[4], format[4];
    uint32_t format_size;
    uint16_t encoding, channel_count;
    uint32_t rate, bytes_a_second;
    uint16_t frame_size, sample_bits, extension_size;
    char fact[4];
    uint32_t fact_size, frame_count;
    char data[4];
    uint32_t data_size;
} wav_header;

struct lum_wav_output {
    lum_voice_sync *voice_sync;
    const char *path;
    FILE *file;
    int64_t due;      /* frames that the ticks have covered */
    int64_t rendered; /* of which the first LUM_MIXER_DELAY come before the game's time, and are not written */
    bool failed;
    char buffer[1 << 16];
};

static lum_status refuse(lum_wav_output *recorder)
{
    recorder->failed = true;
    return lum_fail_errno(errno, "cannot write the sound to \"%s\"", recorder->path);
}

static bool write_header(FILE *file, uint32_t frame_count)
{
    const wav_header header = {
        .riff = { 'R', 'I', 'F', 'F' },
        .riff_size = htole32((uint32_t)sizeof header - 8 + frame_count * FRAME_SIZE),
        .wave = { 'W', 'A', 'V', 'E' },
        .format = { 'f', 'm', 't', ' ' },
        .format_size = htole32(18),
        .encoding = htole16(3), /* floating point */
        .channel_count = htole16(2),
        .rate = htole32(RATE),
        .bytes_a_second = htole32(RATE * FRAME_SIZE),
        .frame_size = htole16(FRAME_SIZE),
        .sample_bits = htole16(32),
        .fact = { 'f', 'a', 'c', 't' },
        .fact_size = htole32(4),
        .frame_count = htole32(frame_count),
        .data = { 'd', 'a', 't', 'a' },
        .data_size = htole32(frame_count * FRAME_SIZE),
    };
    return fwrite(&header, sizeof header, 1, file) == 1;
}

/* Until it is finished the header claims the greatest length, so that a pipe, or what a crash leaves, can be played. */
lum_wav_output *lum_wav_output_open(lum_voice_sync *voice_sync, const char *path)
{
    lum_wav_output *recorder = lum_allocate(1, sizeof *recorder, "writing the sound");
    if (!recorder)
        return NULL;
    recorder->voice_sync = voice_sync;
    recorder->path = path;
    if (!(recorder->file = fopen(path, "we"))) {
        refuse(recorder);
        free(recorder);
        return NULL;
    }
    setvbuf(recorder->file, recorder->buffer, _IOFBF, sizeof recorder->buffer);
    write_header(recorder->file, MOST_FRAMES);
    return recorder;
}

static lum_status render_until(lum_wav_output *recorder, int64_t end)
{
    float samples[FRAMES_AT_ONCE][2];
    while (recorder->rendered < end && !recorder->failed) {
        const size_t count = (size_t)LUM_MIN(end - recorder->rendered, FRAMES_AT_ONCE);
        const size_t early = LUM_MIN((size_t)LUM_MAX(LUM_MIXER_DELAY - recorder->rendered, 0), count);
        lum_voice_sync_feed_streams(recorder->voice_sync, true);
        lum_mixer_render(lum_voice_sync_mixer(recorder->voice_sync), samples[0], count, RATE);
        recorder->rendered += (int64_t)count;
        if (fwrite(samples + early, FRAME_SIZE, count - early, recorder->file) != count - early)
            return refuse(recorder);
    }
    return LUM_OK;
}

lum_status lum_wav_output_advance(lum_wav_output *recorder, double time)
{
    const int64_t due = llround(time * RATE);
    recorder->due = LUM_MIN(due, MOST_FRAMES);
    if (due > MOST_FRAMES)
        return lum_fail(LUM_ERROR_LIMIT, "\"%s\" has reached three hours, which is the limit", recorder->path);
    return render_until(recorder, due - due % LUM_QUANTUM);
}

static lum_status finish(lum_wav_output *recorder)
{
    if (render_until(recorder, recorder->due + LUM_MIXER_DELAY) != LUM_OK)
        return lum_error_status();
    if (fflush(recorder->file) != 0 ||
        (fseek(recorder->file, 0, SEEK_SET) == 0 && !write_header(recorder->file, (uint32_t)recorder->due)))
        return refuse(recorder);
    return LUM_OK;
}

lum_status lum_wav_output_close(lum_wav_output *recorder)
{
    if (!recorder)
        return LUM_OK;
    lum_status status = recorder->failed ? LUM_OK : finish(recorder);
    if (fclose(recorder->file) != 0 && !recorder->failed)
        status = refuse(recorder);
    free(recorder);
    return status;
}
