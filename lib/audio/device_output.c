/* Connects the mixer to the sound server, and reconnects it.
 *
 * Whatever keeps the sound from a speaker, the mixer then stands still, so that is what this watches. */
#include "audio/device_output.h"

#include "audio/sound_driver.h"
#include "base/clock.h"
#include "base/compiler.h"
#include "base/memory.h"
#include "base/status.h"
#include "base/thread.h"

#include <lumina/job.h>
#include <lumina/log.h>

#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

static const lum_time time_to_connect = LUM_SECONDS(2), longest_gap = LUM_MILLISECONDS(500);

static lum_driver pipewire = LUM_DRIVER("pipewire", lum_output_driver, LUM_OUTPUT_VERSION);

struct lum_device {
    lum_output_client client;
    lum_mixer *mixer;
    pthread_t thread;
    atomic_bool troubled;
    bool stalled;
    uint64_t frames; /* the mixer's count, as last seen */
    lum_time moved;  /* when that changed, or else when the device was opened */
};

static void render(void *data, float *samples, size_t frame_count, uint32_t rate)
{
    const lum_device *device = data;
    lum_mixer_render(device->mixer, samples, frame_count, rate);
}

static void count_underrun(void *data)
{
    const lum_device *device = data;
    lum_mixer_count_underrun(device->mixer);
}

static void report(void *data, const char *trouble)
{
    lum_device *device = data;
    const bool was_troubled = atomic_exchange(&device->troubled, trouble != NULL);
    if (trouble && !was_troubled)
        LUM_LOG_WARNING("audio", "%s; the game goes on without sound until that changes", trouble);
    else if (!trouble && was_troubled)
        LUM_LOG_INFO("audio", "PipeWire is playing the game's sound now");
}

static void serve(void *data)
{
    lum_device *device = data;
    const lum_output_driver *driver = lum_driver_load(&pipewire);
    if (driver && driver->serve(&device->client) == LUM_OK)
        return;
    atomic_store(&device->troubled, true);
    LUM_LOG_WARNING("audio", "%s; the game goes on without sound", lum_error_message());
}

lum_device *lum_device_open(lum_mixer *mixer, const char *name)
{
    lum_device *device = lum_allocate(1, sizeof *device, "the sound device");
    if (!device)
        return NULL;
    device->client = (lum_output_client){ name, eventfd(0, EFD_CLOEXEC), device, render, count_underrun, report };
    device->mixer = mixer;
    device->moved = lum_clock_now();
    if (device->client.quit < 0)
        lum_fail_errno(errno, "cannot make an eventfd for the sound device");
    else if (lum_thread_start(&device->thread, "lum-audio", LUM_UNPINNED, serve, device) == LUM_OK)
        return device;
    else
        close(device->client.quit);
    free(device);
    return NULL;
}

static lum_audio_statistics statistics_of(const lum_device *device)
{
    lum_audio_statistics statistics;
    lum_mixer_read_statistics(device->mixer, &statistics);
    return statistics;
}

bool lum_device_is_listening(lum_device *device)
{
    const lum_audio_statistics mixer = statistics_of(device);
    const lum_time now = lum_clock_now();
    if (mixer.frames != device->frames) {
        if (device->stalled)
            report(device, NULL);
        device->stalled = false;
        device->frames = mixer.frames;
        device->moved = now;
    }
    if (!mixer.frames)
        return !atomic_load(&device->troubled) && now - device->moved < time_to_connect;
    if (!device->stalled && now - device->moved > time_to_connect) {
        device->stalled = true;
        report(device, "PipeWire has stopped asking for sound");
    }
    return now - device->moved < longest_gap + 2 * LUM_SECONDS(mixer.block_size) / mixer.rate;
}

/* A block may have begun just before the last commands came, the next one fades out, and a third pushes that through.
 */
static void play_out(lum_device *device)
{
    const lum_audio_statistics mixer = statistics_of(device);
    const uint64_t enough = mixer.frames + 2 * mixer.block_size + mixer.rate / 50;
    while (mixer.voices && !atomic_load(&device->troubled) && lum_device_is_listening(device) &&
           device->frames < enough)
        lum_sleep(LUM_MILLISECONDS(2));
}

void lum_device_await_block(lum_device *device)
{
    const uint64_t frames = statistics_of(device).frames;
    while (frames && lum_device_is_listening(device) && device->frames == frames)
        lum_sleep(LUM_MILLISECONDS(1));
}

void lum_device_close(lum_device *device)
{
    if (!device)
        return;
    play_out(device);
    eventfd_write(device->client.quit, 1);
    pthread_join(device->thread, NULL);
    close(device->client.quit);
    free(device);
}
