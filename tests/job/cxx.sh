#!/usr/bin/env bash
# Jobs in C++ keep their own exceptions across a wait, however the C++ runtime gets into the process.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

read -ra cxx <<<"$CXX"

# build_cxx SOURCE LIBRARY [FLAG...]
build_cxx() {
    needs "${cxx[0]}"
    "${cxx[@]}" -std=c++17 -O2 -g -shared -fPIC -Wall -Werror -I"$top_srcdir/lib/include" "$1" -o "$2" \
        -L"$top_builddir/lib/.libs" -llumina "${@:3}"
}

# build_thrower [FLAG...]
build_thrower() {
    build_cxx "$top_srcdir/tests/job/thrower.cpp" thrower.so "$@"
}

# needs_library FILE
needs_library() {
    needs "${cxx[0]}"
    [[ -f $("${cxx[@]}" -print-file-name="$1") ]] || skip "$1 is not installed"
}

run_thrower() {
    require_status 0 lumina --fast --workers 0 thrower.so
    require_status 0 lumina --fast --workers 3 thrower.so
    require_status 0 lumina --fast --workers 3 --chaos 1 thrower.so
}

test_runtime_that_a_module_brings_is_served() {
    build_thrower
    run_thrower
}

test_runtime_that_is_hidden_inside_a_module_is_served() {
    needs_library libstdc++.a
    build_thrower -static-libstdc++ -Wl,--exclude-libs,ALL
    run_thrower
}

test_runtime_of_llvm_is_served() {
    needs_library libc++.so.1
    build_thrower -nodefaultlibs -l:libc++.so.1 -l:libc++abi.so.1 -lgcc_s -lc
    run_thrower
}

# The plugin imitates a runtime, since a real one leaks its emergency pool when it is unloaded.
test_pool_goes_on_after_a_runtime_is_unloaded() {
    cat >plugin.cpp <<'EOF'
#include <lumina.h>
static thread_local void *state[2];
extern "C" void *__cxa_get_globals() { return state; }
EOF
    build_cxx plugin.cpp plugin.so -fvisibility=hidden
    build_module loader -ldl <<'EOF'
#include <dlfcn.h>
static lum_status take_turns(void *unused)
{
    lum_yield();
    return LUM_OK;
}
static lum_status start(lum_engine *engine)
{
    for (int i = 0; i < 10; i++) {
        lum_counter done = { 0 };
        void *library = dlopen("./plugin.so", RTLD_NOW);
        LUM_ASSERT(library && dlclose(library) == 0 && !dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD));
        lum_job_submit(lum_engine_scheduler(engine), LUM_JOB(.run = take_turns, .counter = &done));
        LUM_ASSERT(lum_counter_wait(&done) == LUM_OK);
    }
    return LUM_OK;
}
LUM_MODULE(.name = "loader", .start = start);
EOF
    require_status 0 lumina --ticks 0 --workers 2 loader.so
}

test_file_that_includes_the_header_needs_neither_a_runtime_nor_the_library() {
    needs "${cxx[0]}"
    local cc
    read -ra cc <<<"$CC"
    printf '#include <lumina.h>\nint main() { return 0; }\n' >bare.cpp
    "${cxx[@]}" -c -I"$top_srcdir/lib/include" bare.cpp
    "${cc[@]}" bare.o -o bare
    ./bare
}

test_system_in_cxx_names_a_component_that_is_not_declared() {
    cat >early.cpp <<'EOF'
#include <lumina.h>
namespace types { lum_component velocity; }
template <int, int> lum_component pick() { return LUM_TRANSFORM; }
static lum_status declare(lum_engine *engine)
{
    const auto run = [](lum_batch *) { return LUM_OK; };
    lum_world *world = lum_engine_world(engine);
    lum_system_add(world, LUM_SYSTEM(.name = "right", .run = run, .reads = { pick<1, 2>(), LUM_SPRITE }, .with = { {} }, ));
    return lum_system_add(world, LUM_SYSTEM(.name = "wrong", .run = run, .writes = { LUM_TRANSFORM, types::velocity }));
}
LUM_MODULE(.name = "early", .declare = declare);
EOF
    build_cxx early.cpp early.so
    require_status 1 lumina --ticks 0 early.so
    require_contains stderr 'system "wrong" has types::velocity in .writes, but that handle is zero'
    require_lacks stderr right
}

run_tests
