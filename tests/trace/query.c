/* Runs jq on traces. */
#include "trace/query.h"

#include <stdio.h>

const char *query(const char *path, const char *filter)
{
    char command[2048];
    snprintf(command, sizeof command,
             "jq -c '. as $file | def events: $file.traceEvents;"
             "def slices: events | map(select(.ph == \"X\"));"
             "def named($wanted): slices | map(select(.name == $wanted));"
             "def track: .tid as $tid | first(events[] | select(.name == \"thread_name\" and .tid == $tid).args.name);"
             "def around: . as $point | slices | map(select(.tid == $point.tid and .ts <= $point.ts and"
             "    .ts + .dur + 0.0005 >= $point.ts)) | sort_by(.ts, -.dur) | map(.name);"
             "%s' %s",
             filter, path);
    return output_of(command);
}

bool slices_nest(const char *path)
{
    const char *verdict =
        query(path, "slices | map({tid, from: (.ts * 1000 | round), to: ((.ts + .dur) * 1000 | round)})"
                    "| group_by(.tid) | all(sort_by(.from, -.to)"
                    "| reduce .[] as $slice ({ends: [], nests: true};"
                    "    .ends |= map(select(. > $slice.from))"
                    "    | .nests = (.nests and (.ends | all(. >= $slice.to)))"
                    "    | .ends += [$slice.to]) | .nests)");
    return strcmp(verdict, "true") == 0;
}

void save_trace(void)
{
    enter_scratch_directory();
    REQUIRE_OK(lum_trace_save("trace.json", LUM_FOREVER));
    REQUIRE(slices_nest("trace.json"));
}

void add_zones(const char *name, int count)
{
    for (int i = 0; i < count; i++)
        lum_zone_end(lum_zone_begin(name));
}

void spend(lum_time span)
{
    const lum_time end = lum_clock_now() + span;
    AWAIT(lum_clock_now() >= end);
}
