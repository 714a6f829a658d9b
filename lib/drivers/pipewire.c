/* Audio output through PipeWire: one playback stream, which leaves the device, the rate and the block size to the
 * server. */
#include "audio/sound_driver.h"
#include "base/compiler.h"

#include <pipewire/pipewire.h>
#include <spa/param/audio/format-utils.h>

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum {
    FRAME_SIZE = 2 * sizeof(float),

    /* In milliseconds. */
    BETWEEN_ATTEMPTS = 250,
    TIME_TO_ANSWER = 1000, /* before the client hears of it */
    TIME_TO_LINK = 3000,
    TIME_TO_GIVE_UP = 5000, /* on a server that has not answered, since another may have taken its place */
};

typedef struct connection {
    const lum_output_client *client;
    struct pw_stream *stream;
    struct spa_hook listener;
    enum pw_stream_state state;
    bool has_played, lost;

    /* Set here and read on the data thread. */
    _Atomic(const struct spa_io_position *) position;
    _Atomic uint32_t rate;
    atomic_bool resumed;

    /* The data thread's. */
    uint64_t next_position;
    uint32_t clock_id;
} connection;

static const lum_driver_host *host;

static void report(const connection *link, const char *trouble, const char *detail)
{
    char text[256];
    snprintf(text, sizeof text, "%s%s%s", trouble, detail ? ": " : "", detail ? detail : "");
    link->client->report(link->client->data, text);
}

static void on_state(void *data, enum pw_stream_state old, enum pw_stream_state state, const char *error)
{
    connection *link = data;
    (void)old;
    if (link->lost)
        return;
    link->state = state;
    atomic_store(&link->resumed, true);
    if (state == PW_STREAM_STATE_STREAMING) {
        link->has_played = true;
        link->client->report(link->client->data, NULL);
    } else if (state == PW_STREAM_STATE_ERROR || state == PW_STREAM_STATE_UNCONNECTED) {
        link->lost = true;
        report(link, state == PW_STREAM_STATE_ERROR ? "PipeWire has refused the stream" : "PipeWire has gone", error);
    }
}

static void on_io(void *data, uint32_t id, void *area, uint32_t size)
{
    connection *link = data;
    if (id == SPA_IO_Position)
        atomic_store(&link->position, size >= sizeof(struct spa_io_position) ? area : NULL);
}

static void on_parameter(void *data, uint32_t id, const struct spa_pod *parameter)
{
    connection *link = data;
    struct spa_audio_info_raw format = { 0 };
    if (id == SPA_PARAM_Format && parameter && spa_format_audio_raw_parse(parameter, &format) >= 0)
        atomic_store(&link->rate, format.rate);
}

/* Whether the graph has gone through a cycle without this stream. */
static bool has_missed_a_cycle(connection *link)
{
    const struct spa_io_position *position = atomic_load(&link->position);
    if (!position)
        return false;
    const struct spa_io_clock *clock = &position->clock;
    const bool missed = !atomic_exchange(&link->resumed, false) && clock->id == link->clock_id &&
                        clock->position >= link->next_position + clock->duration;
    link->clock_id = clock->id;
    link->next_position = clock->position + clock->duration;
    return missed;
}

static void on_process(void *data)
{
    connection *link = data;
    const lum_output_client *client = link->client;
    struct pw_buffer *buffer = pw_stream_dequeue_buffer(link->stream);
    if (has_missed_a_cycle(link) || !buffer)
        client->count_underrun(client->data);
    if (!buffer)
        return;

    const struct spa_data *plane = &buffer->buffer->datas[0];
    const uint32_t rate = atomic_load(&link->rate), room = plane->data && rate ? plane->maxsize / FRAME_SIZE : 0;
    const uint32_t frame_count = buffer->requested ? (uint32_t)LUM_MIN(buffer->requested, room) : room;
    if (frame_count)
        client->render(client->data, plane->data, frame_count, rate);
    *plane->chunk = (struct spa_chunk){ .size = frame_count * FRAME_SIZE, .stride = FRAME_SIZE };
    pw_stream_queue_buffer(link->stream, buffer);
}

static int connect_stream(connection *link, struct pw_core *core)
{
    static const struct pw_stream_events events = { .version = PW_VERSION_STREAM_EVENTS,
                                                    .state_changed = on_state,
                                                    .io_changed = on_io,
                                                    .param_changed = on_parameter,
                                                    .process = on_process };
    const char *name = link->client->name;
    link->stream = pw_stream_new(core, name,
                                 pw_properties_new(PW_KEY_MEDIA_TYPE, "Audio", PW_KEY_MEDIA_CATEGORY, "Playback",
                                                   PW_KEY_MEDIA_ROLE, "Game", PW_KEY_APP_NAME, name, PW_KEY_NODE_NAME,
                                                   name, NULL));
    if (!link->stream)
        return -errno;
    pw_stream_add_listener(link->stream, &link->listener, &events, link);

    _Alignas(8) uint8_t room[512];
    struct spa_pod_builder builder = { .data = room, .size = sizeof room };
    struct spa_audio_info_raw stereo = { .format = SPA_AUDIO_FORMAT_F32,
                                         .channels = 2,
                                         .position = { SPA_AUDIO_CHANNEL_FL, SPA_AUDIO_CHANNEL_FR } };
    const struct spa_pod *format = spa_format_audio_raw_build(&builder, SPA_PARAM_EnumFormat, &stereo);
    return pw_stream_connect(link->stream, PW_DIRECTION_OUTPUT, PW_ID_ANY,
                             PW_STREAM_FLAG_AUTOCONNECT | PW_STREAM_FLAG_MAP_BUFFERS | PW_STREAM_FLAG_RT_PROCESS,
                             &format, 1);
}

/* Serves the loop for up to `milliseconds`, and returns false if the client wants to quit. */
static bool turn_loop(const lum_output_client *client, struct pw_loop *loop, int milliseconds)
{
    struct pollfd events[] = { { .fd = client->quit, .events = POLLIN },
                               { .fd = loop ? pw_loop_get_fd(loop) : -1, .events = POLLIN } };
    poll(events, LUM_COUNT_OF(events), milliseconds);
    if (loop && events[1].revents)
        pw_loop_iterate(loop, 0);
    return !events[0].revents;
}

static int64_t milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void watch(connection *link, struct pw_loop *loop)
{
    const int64_t start = milliseconds_now();
    while (!link->lost && turn_loop(link->client, loop, link->has_played ? -1 : BETWEEN_ATTEMPTS)) {
        const int64_t waited = milliseconds_now() - start;
        if (link->state == PW_STREAM_STATE_CONNECTING && waited >= TIME_TO_ANSWER) {
            report(link, "PipeWire does not answer", NULL);
            link->lost = waited >= TIME_TO_GIVE_UP;
        } else if (!link->has_played && waited >= TIME_TO_LINK) {
            report(link, "PipeWire has given the stream no device", NULL);
        }
    }
}

/* Returns when the server is lost, or the client wants to quit. */
static void attempt(const lum_output_client *client, struct pw_context *context, struct pw_loop *loop)
{
    connection link = { .client = client };
    struct pw_core *core = pw_context_connect(context, pw_properties_new(PW_KEY_APP_NAME, client->name, NULL), 0);
    const int result = core ? connect_stream(&link, core) : -errno;
    if (result >= 0 && core)
        watch(&link, loop);
    else if (result == -EHOSTDOWN || result == -ENOENT || result == -ECONNREFUSED)
        report(&link, "no PipeWire server is running", NULL);
    else
        report(&link, "cannot connect to PipeWire", strerror(-result));

    if (link.stream) {
        link.lost = true;
        pw_stream_destroy(link.stream);
    }
    if (core)
        pw_core_disconnect(core);
}

/* Before 1.3.81 the default configuration leaves the data thread at a normal priority. Since then there is no other. */
static struct pw_properties *ask_for_real_time(void)
{
    return strverscmp(pw_get_library_version(), "1.3.81") < 0
               ? pw_properties_new(PW_KEY_CONFIG_NAME, "client-rt.conf", NULL)
               : NULL;
}

static lum_status serve(const lum_output_client *client)
{
    struct pw_loop *loop = pw_loop_new(NULL);
    struct pw_context *context = loop ? pw_context_new(loop, ask_for_real_time(), 0) : NULL;
    const lum_status status =
        context ? LUM_OK : host->fail(LUM_ERROR_SYSTEM, "cannot start PipeWire: %s", strerror(errno));
    if (context) {
        pw_loop_enter(loop);
        do
            attempt(client, context, loop);
        while (turn_loop(client, NULL, BETWEEN_ATTEMPTS));
        pw_loop_leave(loop);
        pw_context_destroy(context);
    }
    if (loop)
        pw_loop_destroy(loop);
    return status;
}

static lum_status start(const lum_driver_host *given)
{
    host = given;
    pw_init(NULL, NULL);
    return LUM_OK;
}

LUM_DRIVER_EXPORT const lum_output_driver lum_driver_table = {
    .header = LUM_DRIVER_HEADER(lum_output_driver, LUM_OUTPUT_VERSION, start),
    .serve = serve,
};
