/* Zones and counters, as a saved trace shows them. */
#include "trace/query.h"
#include "trace/ring_reader.h"
#include "trace/save.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

TEST(zones_nest_in_the_order_they_were_opened)
{
    {
        LUM_ZONE("outer");
        LUM_ZONE("middle");
        add_zones("inner", 2);
    }
    lum_zone_end(lum_zone_begin_in(LUM_CATEGORY_SYSTEM, "after"));
    save_trace();
    REQUIRE_TEXT(query("trace.json", "slices | sort_by(.ts, -.dur) | map(.cat + \" \" + .name)"),
                 "[\"zone outer\",\"zone middle\",\"zone inner\",\"zone inner\",\"system after\"]");
    REQUIRE_TEXT(query("trace.json", "slices | max_by(.ts + .dur).name"), "\"after\"");
}

TEST(zones_ended_out_of_order_are_kept_but_do_not_nest)
{
    const lum_zone first = lum_zone_begin("first");
    spend(LUM_MICROSECONDS(10));
    const lum_zone second = lum_zone_begin("second");
    lum_zone_end(first);
    spend(LUM_MICROSECONDS(10));
    lum_zone_end(second);
    enter_scratch_directory();
    REQUIRE_OK(lum_trace_save("trace.json", LUM_FOREVER));
    REQUIRE_TEXT(query("trace.json", "slices | length"), "2");
    REQUIRE(!slices_nest("trace.json"));
}

TEST(length_of_a_zone_agrees_with_the_clock)
{
    const lum_time before = lum_clock_now();
    const lum_zone zone = lum_zone_begin("timed");
    spend(LUM_MILLISECONDS(20));
    lum_zone_end(zone);
    const double most = (double)(lum_clock_now() - before) / 1000;
    save_trace();
    const double length = atof(query("trace.json", "slices[0].dur"));
    REQUIRE(length > 20000 * 0.99 && length < most * 1.01);
}

TEST(names_of_every_length_are_copied)
{
    for (size_t length = 0; length <= 210; length++) {
        char *name = calloc(1, length + 1);
        for (size_t i = 0; i < length; i++)
            name[i] = (char)('0' + i % 10);
        add_zones(name, 1);
        memset(name, 'x', length);
        free(name);
    }
    save_trace();
    REQUIRE_TEXT(query("trace.json", "slices | map(.name) == [range(211) | (\"0123456789\" * 20)[:.]]"), "true");
}

static void add_hostile_names(void)
{
    char euros[3 * 100 + 1] = "";
    for (int i = 0; i < 100; i++)
        strcat(euros, "€");
    add_zones("\"},\\\n\t\x01\x7f é😀", 1);
    add_zones("\xff\xc0\x80|\xed\xa0\x80|\xe2\x82", 1);
    add_zones(euros, 1);
    add_zones(NULL, 1);
}

TEST(hostile_names_survive_a_json_parser)
{
    on_thread("\"\\\n\xff", add_hostile_names);
    save_trace();
    REQUIRE_TEXT(query("trace.json", "slices[0].name | explode"), "[34,125,44,92,10,9,1,127,32,233,128512]");
    REQUIRE_TEXT(query("trace.json", "slices[1:] | map(.name) == [\"���|���|��\", \"€\" * 66, \"(null)\"]"), "true");
    REQUIRE_TEXT(query("trace.json", "slices[0] | track | explode"), "[34,92,10,65533]");
    output_of("iconv -f UTF-8 -t UTF-8 trace.json");
}

TEST(counters_keep_their_values_and_skip_what_json_cannot_hold)
{
    const double values[] = { 3, -0.25, NAN, INFINITY, 1e300, 0.1, 1234.5678, 1e-300 };
    for (size_t i = 0; i < LUM_COUNT_OF(values); i++)
        lum_trace_counter("enemies", values[i]);
    save_trace();
    REQUIRE_TEXT(query("trace.json", "events | map(select(.ph == \"C\" and .name == \"enemies\").args.value)"
                                     "== [3, -0.25, 1e300, 0.1, 1234.5678, 1e-300]"),
                 "true");
}

static void add_one_zone(void)
{
    add_zones("work", 1);
}

TEST(exited_threads_keep_their_events_and_hand_on_their_ring)
{
    on_thread("first", add_one_zone);
    on_thread("second", add_one_zone);
    REQUIRE_EQUAL(lum_thread_buffers_count(&lum_trace_rings), 1);
    save_trace();
    REQUIRE_TEXT(query("trace.json", "slices | map(track)"), "[\"first\",\"second\"]");
}

TEST(saving_a_span_leaves_out_what_is_older)
{
    add_zones("old", 1);
    spend(LUM_MILLISECONDS(20));
    LUM_ZONE("still open");
    enter_scratch_directory();
    REQUIRE_OK(lum_trace_save("trace.json", LUM_MILLISECONDS(10)));
    REQUIRE_TEXT(query("trace.json", "slices | map(.name)"), "[\"still open\"]");
}

TEST(saving_names_the_file_that_it_cannot_write)
{
    enter_scratch_directory();
    REQUIRE_FAILURE(lum_trace_save("no/such.json", LUM_FOREVER), LUM_ERROR_NOT_FOUND, "\"no/such.json\"");
    REQUIRE_FAILURE(lum_trace_save("/dev/full", LUM_FOREVER), LUM_ERROR_SYSTEM, "No space left");
    REQUIRE_FAILURE(lum_trace_save("trace.json", 0), LUM_ERROR_INVALID, "above zero");
}

static void dump_trace(int signal_number)
{
    (void)signal_number;
    const int file = open("trace.json", O_WRONLY | O_CREAT, 0666);
    REQUIRE(lum_trace_dump(file, LUM_SECONDS(100), LUM_FOREVER));
    close(file);
}

static void nest(int depth)
{
    LUM_ZONE("deep");
    if (depth > 1)
        nest(depth - 1);
    else
        raise(SIGUSR1);
}

TEST(dump_from_a_signal_handler_shows_the_outermost_open_zones)
{
    enter_scratch_directory();
    sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = dump_trace }, NULL);
    add_zones("done", 100);
    LUM_ZONE("frame");
    nest(50);
    REQUIRE(slices_nest("trace.json"));
    REQUIRE_TEXT(query("trace.json", "slices | map(select(.args.unfinished_on_thread).name) | [first, last, length]"),
                 "[\"frame\",\"deep\",32]");
    REQUIRE_TEXT(query("trace.json", "named(\"done\") | length"), "100");
}

TEST(dump_that_runs_out_of_time_is_a_whole_file_that_counts_the_rest)
{
    enter_scratch_directory();
    add_zones("zone", 10000);
    REQUIRE(lum_trace_dump(open("trace.json", O_WRONLY | O_CREAT, 0666), LUM_FOREVER, lum_clock_now()));
    REQUIRE_TEXT(query("trace.json", ".otherData.dropped_events | [. > 0, . + (slices | length)]"), "[true,10000]");
}

TEST(dump_gives_up_on_a_pipe_that_nobody_reads)
{
    int ends[2];
    add_zones("zone", 10000);
    REQUIRE(pipe(ends) == 0);
    REQUIRE(!lum_trace_dump(ends[1], LUM_FOREVER, lum_clock_now() + LUM_MILLISECONDS(20)));
}

TEST(dump_stays_within_its_size_and_counts_what_it_leaves_out)
{
    enter_scratch_directory();
    add_zones("tiny", 5000);
    REQUIRE(lum_trace_dump_up_to(open("trace.json", O_WRONLY | O_CREAT, 0666), LUM_FOREVER, LUM_FOREVER, 100000));
    REQUIRE(strlen(contents_of("trace.json")) <= 100000);
    REQUIRE_TEXT(query("trace.json", "(named(\"tiny\") | length) + .otherData.dropped_events"), "5000");
}

TEST(ring_keeps_the_latest_zones_in_a_fixed_space)
{
    add_zones("first", 1);
    add_zones("filler", 200000);
    add_zones("last", 1);
    enter_scratch_directory();
    REQUIRE_OK(lum_trace_save("trace.json", LUM_FOREVER));
    const char *trace = contents_of("trace.json");
    const size_t kept = count_of(trace, "\"filler\"");
    REQUIRE(kept > 50000 && kept < LUM_TRACE_RING_WORDS / 4);
    REQUIRE(!strstr(trace, "\"first\"") && strstr(trace, "\"last\""));
}

static atomic_bool stop_writing;
static atomic_long written;

static void write_numbered_counters(void *unused)
{
    (void)unused;
    for (long i = 0; !stop_writing; written = ++i) {
        char name[64];
        snprintf(name, sizeof name, "%0*ld", (int)(i % 40), i);
        lum_trace_counter(name, (double)i);
    }
}

/* Dawdles now and then, until the writer has come round. */
static void check_counter(const lum_trace_event *event, void *data)
{
    long *seen = data;
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)event->name_length, event->name);
    REQUIRE_EQUAL(atol(name), event->value);
    const long enough = written + LUM_TRACE_RING_WORDS / 4;
    if (++*seen % 20000 == 0)
        AWAIT(stop_writing || written > enough);
}

TEST(reader_that_is_overtaken_sees_only_whole_events_and_counts_the_rest)
{
    static lum_trace_cursor cursor;
    pthread_t writer;
    long seen = 0;
    REQUIRE_OK(lum_thread_start(&writer, "writer", LUM_UNPINNED, write_numbered_counters, NULL));
    while (seen < 100000)
        lum_trace_read_new(&cursor, check_counter, &seen);
    stop_writing = true;
    pthread_join(writer, NULL);
    lum_trace_read_new(&cursor, check_counter, &seen);
    REQUIRE(cursor.dropped > 0);
    REQUIRE_EQUAL(seen + (long)cursor.dropped, written);
}
