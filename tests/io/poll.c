/* Waiting for descriptors. */
#include "io/fixture.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

static int ends[2];

static void close_ends(void)
{
    close(ends[0]);
    close(ends[1]);
}

IO_TEST_ANY_CALLER(poll_times_out_until_there_is_data)
{
    int happened = -1;
    REQUIRE_EQUAL(pipe(ends), 0);
    REQUIRE_STATUS(lum_poll(scheduler, ends[0], POLLIN, &happened, 0), LUM_ERROR_TIMEOUT);
    REQUIRE_FAILURE(lum_poll(scheduler, ends[0], POLLIN, &happened, LUM_MILLISECONDS(2)), LUM_ERROR_TIMEOUT,
                    "cannot poll \"/dev/fd/");
    REQUIRE_EQUAL(happened, 0);
    REQUIRE_EQUAL(write(ends[1], "x", 1), 1);
    REQUIRE_OK(lum_poll(scheduler, ends[0], POLLIN, &happened, 0));
    REQUIRE_EQUAL(happened, POLLIN);
    close_ends();
}

typedef struct poller {
    int events, happened;
    lum_counter done;
} poller;

static lum_status run_poller(void *data)
{
    poller *self = data;
    return lum_poll(scheduler, ends[0], self->events, &self->happened, LUM_FOREVER);
}

static void start_poller(poller *self)
{
    REQUIRE_OK(lum_job_submit(scheduler, LUM_JOB(.run = run_poller, .data = self, .counter = &self->done)));
}

static void open_full_sockets(void)
{
    REQUIRE_EQUAL(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    while (write(ends[0], (char[4096]){ 0 }, 4096) > 0)
        continue;
}

static void drain_sockets(void)
{
    while (read(ends[1], (char[4096]){ 0 }, 4096) > 0)
        continue;
}

IO_TEST_ANY_POOL(reader_and_writer_of_one_socket_wake_separately)
{
    poller reader = { .events = POLLIN }, writer = { .events = POLLOUT };
    open_full_sockets();
    start_poller(&reader);
    start_poller(&writer);
    await_requests(2);
    REQUIRE_EQUAL(write(ends[1], "x", 1), 1);
    REQUIRE_OK(lum_counter_wait(&reader.done));
    REQUIRE(reader.happened == POLLIN && !lum_counter_done(&writer.done));
    drain_sockets();
    REQUIRE_OK(lum_counter_wait(&writer.done));
    REQUIRE_EQUAL(writer.happened, POLLOUT);
    close_ends();
}

IO_TEST(socket_that_is_half_closed_does_not_pass_for_writable)
{
    open_full_sockets();
    REQUIRE_EQUAL(shutdown(ends[1], SHUT_WR), 0);
    REQUIRE_STATUS(lum_poll(scheduler, ends[0], POLLOUT, NULL, LUM_MILLISECONDS(5)), LUM_ERROR_TIMEOUT);
    close_ends();
}

IO_TEST_ANY_POOL(hang_up_ends_a_poll)
{
    poller reader = { .events = POLLIN };
    REQUIRE_EQUAL(pipe(ends), 0);
    start_poller(&reader);
    await_requests(1);
    close(ends[1]);
    REQUIRE_OK(lum_counter_wait(&reader.done));
    REQUIRE_EQUAL(reader.happened, POLLHUP);
    close(ends[0]);
}

static lum_status await_data(void *data)
{
    (void)data;
    return lum_poll(scheduler, ends[0], POLLIN, NULL, LUM_FOREVER);
}

IO_TEST_ANY_POOL(more_completions_at_once_than_the_ring_holds_all_arrive)
{
    lum_counter done = { 0 };
    REQUIRE_EQUAL(pipe(ends), 0);
    for (int i = 0; i < 1500; i++)
        REQUIRE_OK(lum_job_submit(scheduler, LUM_JOB(.run = await_data, .counter = &done)));
    await_requests(1500);
    REQUIRE_EQUAL(write(ends[1], "x", 1), 1);
    REQUIRE_OK(lum_counter_wait(&done));
    close_ends();
}

IO_TEST(regular_file_is_always_ready)
{
    int happened;
    const int descriptor = open("file", O_RDWR | O_CREAT, 0600);
    REQUIRE_OK(lum_poll(scheduler, descriptor, POLLIN | POLLOUT, &happened, LUM_FOREVER));
    REQUIRE_EQUAL(happened, POLLIN | POLLOUT);
    close(descriptor);
}

IO_TEST(wrong_poll_is_refused)
{
    REQUIRE_FAILURE(lum_poll(scheduler, -1, POLLIN, NULL, LUM_FOREVER), LUM_ERROR_INVALID, "-1 is not a descriptor");
    REQUIRE_FAILURE(lum_poll(scheduler, 900, POLLIN, NULL, LUM_FOREVER), LUM_ERROR_SYSTEM, "/900\": Bad file desc");
    REQUIRE_FAILURE(lum_poll(scheduler, 0, 0, NULL, LUM_FOREVER), LUM_ERROR_INVALID, "events is 0");
    REQUIRE_FAILURE(lum_poll(scheduler, 0, 1 << 20, NULL, LUM_FOREVER), LUM_ERROR_INVALID, "events is 0x100000");
}
