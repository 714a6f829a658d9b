#!/usr/bin/env bash
# Each compiler tells a struct's padding from a member that its description leaves out.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

# check_compiler COMMAND...
check_compiler() {
    cat >types.c <<'END'
#include <lumina.h>
#include <stdio.h>
typedef enum { IDLE, BUSY } mood;
typedef struct { uint32_t kind; uint8_t count; } slot;
typedef struct { lum_vec3 points[16]; bool loops; lum_entity walker; } route;
typedef struct { slot slots[16]; uint8_t used; lum_entity owner; union { char a; bool b; }; mood feeling; void *icon; } bag;
typedef struct { slot slots[16]; uint8_t used; bool forgotten; lum_entity owner; } sack;
typedef struct { char map[200][200]; uint8_t used; uint8_t forgotten[2]; double weight; } atlas;
typedef struct { double weight; float forgotten; } parcel;
static void tell(lum_component declared)
{
    printf("%.54s\n", declared.id ? "declared" : lum_error_message());
}
static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const lum_component SLOT = LUM_COMPONENT(world, slot, LUM_FIELD(slot, kind), LUM_FIELD(slot, count));
    tell(LUM_COMPONENT(world, route, LUM_FIELD(route, points), LUM_FIELD(route, loops), LUM_FIELD(route, walker)));
    tell(LUM_COMPONENT(world, bag, LUM_FIELD_STRUCT(bag, slots, SLOT), LUM_FIELD(bag, used), LUM_FIELD(bag, owner),
                       LUM_FIELD(bag, a), LUM_FIELD(bag, feeling), LUM_FIELD_TRANSIENT(bag, icon)));
    tell(LUM_COMPONENT(world, sack, LUM_FIELD_STRUCT(sack, slots, SLOT), LUM_FIELD(sack, used), LUM_FIELD(sack, owner)));
    tell(LUM_COMPONENT(world, atlas, LUM_FIELD(atlas, map), LUM_FIELD(atlas, used), LUM_FIELD(atlas, weight)));
    tell(LUM_COMPONENT(world, parcel, LUM_FIELD(parcel, weight)));
    return LUM_OK;
}
LUM_MODULE(.name = "types", .start = start);
END
    needs "$1"
    for level in -O0 -O2; do
        "$@" $level -Wall -Werror -shared -fPIC -I"$top_srcdir/lib/include" types.c -o types.so
        lumina --ticks 0 types.so | diff - <(printf '%.54s\n' declared declared \
            'the description of sack leaves out 7 bytes after .used' \
            'the description of atlas leaves out 7 bytes after .used' \
            'the description of parcel leaves out 8 bytes after .weight')
    done
}

test_gcc_names_only_what_is_left_out() {
    check_compiler gcc
}

test_gxx_names_only_what_is_left_out() {
    check_compiler g++ -x c++
}

test_clang_names_only_what_is_left_out() {
    check_compiler clang
}

test_clangxx_names_only_what_is_left_out() {
    check_compiler clang++ -x c++
}

run_tests
