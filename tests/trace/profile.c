/* The profile's table. */
#include "trace/query.h"
#include "trace/ring.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

static const char *table(void)
{
    enter_scratch_directory();
    const int file = open("table", O_WRONLY | O_CREAT, 0666);
    REQUIRE_OK(lum_trace_profile_stop(file));
    close(file);
    return contents_of("table");
}

static void record(lum_event_kind kind, lum_zone_category category, const char *name, double milliseconds)
{
    const double stamps = milliseconds * 1e6 / lum_stamp_measure().nanoseconds_per_stamp;
    lum_trace_record(kind, category, 1, name, 1, 1 + (lum_stamp)stamps);
}

static bool near(double actual, double expected)
{
    return fabs(actual / expected - 1) < 0.04;
}

TEST(table_gives_calls_total_median_p99_and_worst_with_the_greatest_total_first)
{
    REQUIRE_OK(lum_trace_profile_start());
    record(LUM_EVENT_ZONE, LUM_CATEGORY_ZONE, "steer", 2);
    for (int i = 1; i <= 200; i++)
        record(LUM_EVENT_ZONE, LUM_CATEGORY_SYSTEM, "steer", i == 200 ? 900 : i);

    double total, median, p99, worst, single;
    REQUIRE_EQUAL(sscanf(table(),
                         "name kind calls total median p99 worst steer system 200 %lf s %lf ms %lf ms %lf ms "
                         "steer zone 1 %*f ms %lf ms",
                         &total, &median, &p99, &worst, &single),
                  5);
    REQUIRE(near(total, 20.8) && near(median, 100) && near(p99, 198) && near(worst, 900) && near(single, 2));
}

TEST(job_that_parked_counts_once)
{
    int calls = 0;
    REQUIRE_OK(lum_trace_profile_start());
    record(LUM_EVENT_PIECE, LUM_CATEGORY_JOB, "load", 1);
    record(LUM_EVENT_PIECE, LUM_CATEGORY_JOB, "load", 1);
    record(LUM_EVENT_FIBER_ZONE, LUM_CATEGORY_JOB, "load", 5);
    sscanf(strchr(table(), '\n'), " load job %d", &calls);
    REQUIRE_EQUAL(calls, 1);
}

TEST(names_beyond_the_limit_share_a_row)
{
    int calls = 0;
    REQUIRE_OK(lum_trace_profile_start());
    for (int i = 0; i < 3000; i++) {
        char name[32];
        snprintf(name, sizeof name, "\033[2J%d", i);
        add_zones(name, 1);
    }
    const char *text = table();
    REQUIRE_EQUAL(count_of(text, "\\x1b[2J"), 2048);
    REQUIRE_CONTAINS(text, "(other names)");
    sscanf(strstr(text, "(other names)"), "(other names) zone %d", &calls);
    REQUIRE_EQUAL(calls, 3000 - 2048);
}

static const struct {
    lum_zone_category category;
    const char *prefix, *suffix;
} floods[] = { { LUM_CATEGORY_IO, "read tile", "" },
               { LUM_CATEGORY_WAIT, "wait for file tile", "" },
               { LUM_CATEGORY_WAIT, "wait for event tile", ".png" },
               { LUM_CATEGORY_ZONE, "tiles/", "" } };

TEST_EACH(thousands_of_file_names_take_no_row_from_anything_else, LUM_COUNT_OF(floods))
{
    int calls = 0;
    REQUIRE_OK(lum_trace_profile_start());
    for (int i = 0; i < 20000; i++) {
        char name[64];
        snprintf(name, sizeof name, "%s%d%s", floods[_i].prefix, i, floods[_i].suffix);
        record(LUM_EVENT_ZONE, floods[_i].category, name, 1);
    }
    record(LUM_EVENT_ZONE, LUM_CATEGORY_SYSTEM, "steer", 1);
    record(LUM_EVENT_ZONE, LUM_CATEGORY_ZONE, "plan", 1);
    record(LUM_EVENT_FIBER_ZONE, LUM_CATEGORY_WAIT, "wait for event door", 1);
    const char *text = table();
    REQUIRE_CONTAINS(text, "\nsteer ");
    REQUIRE_CONTAINS(text, "\nplan ");
    REQUIRE_CONTAINS(text, "\nwait for event door ");
    sscanf(strchr(text, '\n'), " (other files) %*s %d", &calls);
    REQUIRE_EQUAL(calls, 20000 - 2048);
}

TEST(table_owns_up_to_events_that_it_missed)
{
    int calls = 0, dropped = 0;
    capture_start();
    REQUIRE_OK(lum_trace_profile_start());
    hold_backend();
    add_zones("tiny", 100000);
    release_backend();
    sscanf(strchr(table(), '\n'), " tiny zone %d %*[^\n] dropped %d events", &calls, &dropped);
    REQUIRE(dropped > 0);
    REQUIRE_EQUAL(calls + dropped, 100000);
}
