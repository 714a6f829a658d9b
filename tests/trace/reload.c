/* What a module logged and traced outlives the module. */
#include "trace/query.h"

#include <dlfcn.h>

static void run_and_unload(const char *path)
{
    void *module = dlopen(path, RTLD_NOW);
    if (!module)
        ck_abort_msg("%s", dlerror());
    ((void (*)(void))dlsym(module, "module_run"))();
    dlclose(module);
    REQUIRE(!dlopen(path, RTLD_NOW | RTLD_NOLOAD));
}

TEST(names_and_formats_are_intact_when_written_after_a_reload)
{
    log_to_file(LUM_LOG_SINK(.path = "log"));
    REQUIRE_OK(lum_trace_stream_start("trace.json"));
    hold_backend();
    run_and_unload(MODULE_FOLDER "/module-old.so");
    run_and_unload(MODULE_FOLDER "/module-new.so");
    release_backend();
    REQUIRE_OK(lum_trace_stream_stop(NULL));
    REQUIRE_TEXT(output_of("cut -d ' ' -f 3- log"), "test: hold\n"
                                                    "old-category: old format with old string\n"
                                                    "new-category: new format with new string");
    REQUIRE_TEXT(query("trace.json", "events | map(select(.ph != \"M\").name)"),
                 "[\"old counter\",\"old zone\",\"new counter\",\"new zone\"]");
}
