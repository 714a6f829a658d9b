#!/usr/bin/env bash
# The examples' pictures, and what lumina-run does when it cannot make one.
# shellcheck source=tests/render/display.sh
. "$(dirname "$0")/display.sh"

# shoot FILE TICKS MODULE [ARG...]
shoot() {
    needs_drivers vulkan png pango
    needs convert
    require_status 0 lumina --fast --validate --size 320x240 --ticks "$2" --screenshot "$1" "${@:3}"
    require_equal "$(<stderr)" ''
}

# share_of FILE CONDITION: the percentage of its pixels of which an ImageMagick expression is true.
share_of() {
    convert "$1" -sample 25% -fx "$2" -format '%[fx:round(100 * mean)]' info:
}

test_cube_is_a_lit_textured_crate_that_turns() {
    needs_drivers model
    shoot first.png 0 cube
    shoot later.png 30 cube
    (($(share_of first.png 'r > b + 0.1') > 15 && $(identify -format %k first.png) > 2000))
    require_status 1 cmp -s first.png later.png
}

test_other_examples_draw_and_their_hash_is_that_of_a_run_with_no_picture() {
    needs_drivers bullet
    for example in 'sprites 300' 'flock 300' 'pile 30' "life $top_srcdir/contrib/examples/life/acorn.rle"; do
        read -ra words <<<"$example"
        shoot shot.png 150 --hash "${words[@]}"
        lumina --fast --ticks 150 --hash "${words[@]}" | cmp - stdout
        [[ $(convert shot.png -crop 200x120+60+70 +repage -edge 1 -threshold 40% -format '%[fx:mean > 0.003]' info:) == 1 ]]
    done
}

test_gallery_compiles_its_shaders_once_and_has_the_hash_of_a_run_with_no_picture() {
    needs_drivers glslang
    export MESA_SHADER_CACHE_DIR=${XDG_CACHE_HOME-$PWD} XDG_CACHE_HOME=$PWD/cache
    shoot water.png 20 --hash gallery 2
    lumina --fast --ticks 20 --hash gallery 2 | cmp - stdout
    (($(share_of water.png 'b > r + 0.05') > 5 && $(share_of water.png 'r > 0.8 && g < 0.2 && b > 0.8') == 0))
    LD_DEBUG=files LD_DEBUG_OUTPUT=loaded shoot again.png 20 gallery 2
    cmp water.png again.png
    require_equal "$(cat loaded.* | grep -c 'file=.*/glslang.so')" 0

    truncate -s 100 cache/lumina/shaders/*
    shoot again.png 20 gallery 2
    cmp water.png again.png
}

test_view_shows_an_image_pixel_for_pixel() {
    needs convert
    convert -size 101x51 -seed 1 plasma: -depth 8 'an image.png'
    shoot shot.png 0 view 'an image.png'
    convert shot.png -crop 101x51+110+95 rgb:shown
    convert 'an image.png' rgb:- | cmp - shown
}

test_view_shows_the_sample_character_with_its_texture_and_its_shadow() {
    needs_drivers model
    [[ -d ${LUMINA_SAMPLES:-} ]] || skip 'LUMINA_SAMPLES names no folder of sample files'
    shoot shot.png 1 view "$LUMINA_SAMPLES/platformer/models/character.glb"
    (($(share_of shot.png 'r > 0.6 && b < 0.5') >= 1 && $(share_of shot.png 'b > g + 0.25') >= 2))
    (($(share_of shot.png 'abs(r - 0.48) < 0.05 && abs(g - 0.55) < 0.05') >= 1))
}

# Against the same file with its clips hidden, and above the line that names the clip.
test_view_plays_the_clips_of_the_sample_character() {
    needs_drivers model
    [[ -d ${LUMINA_SAMPLES:-} ]] || skip 'LUMINA_SAMPLES names no folder of sample files'
    cp -r "$LUMINA_SAMPLES/platformer/models" .
    shoot playing.png 215 view models/character.glb
    LC_ALL=C sed -i 's/"animations"/"animationz"/' models/character.glb
    shoot resting.png 215 view models/character.glb
    require_contains stdout '0 animations'
    convert playing.png resting.png -crop 320x190+0+0 +repage -compose difference -composite difference.png
    (($(share_of difference.png 'r + g + b > 0.2') >= 2))
}

test_headless_run_loads_no_graphics_library() {
    LD_DEBUG=files require_status 0 lumina --fast --ticks 3 sprites 10
    for library in vulkan glfw pango imgui; do
        require_lacks stderr "$library"
    done
}

test_missing_display_or_device_is_named_with_the_way_out() {
    needs_drivers vulkan model png glfw
    require_status 1 "$lumina_run" --ticks 1 cube
    require_contains stderr 'cannot open a window: there is no display; run with --headless'
    VK_ICD_FILENAMES=/nowhere require_status 1 lumina --ticks 1 --screenshot shot.png cube
    require_contains stderr 'there is no Vulkan device; install a Vulkan driver'
    start_display
    VK_ICD_FILENAMES=/nowhere require_status 1 "$lumina_run" --ticks 1 cube
    require_contains stderr 'there is no Vulkan device'
    require_status 1 lumina --screenshot nowhere/shot.png cube
    require_contains stderr 'cannot write the screenshot to "nowhere/shot.png"'
    for size in 640 640x 0x480 640x480x2 -640x480 8193x1 '640 x 480'; do
        require_status 2 lumina --size="$size" cube
        require_contains stderr 'as in 1280x720'
    done
}

test_pipeline_cache_is_kept_and_a_damaged_one_is_replaced() {
    needs_drivers vulkan model png
    export MESA_SHADER_CACHE_DIR=${XDG_CACHE_HOME-$PWD} XDG_CACHE_HOME=$PWD/cache
    lumina --ticks 0 --offscreen cube
    cp cache/lumina/pipelines good
    printf damage | dd of=cache/lumina/pipelines conv=notrunc status=none
    lumina --ticks 0 --offscreen --validate cube
    cmp good cache/lumina/pipelines
}

test_trace_shows_a_frame_drawn_while_the_next_is_simulated() {
    needs_drivers vulkan
    needs jq
    build_module busy <<'END'
#include <stdatomic.h>

static _Atomic uint64_t simulating;

/* It comes just before a frame's draw, and holds that back until the next tick has begun. */
static lum_status await_next_tick(void *tick)
{
    while (simulating <= *(const uint64_t *)tick)
        usleep(100);
    return LUM_OK;
}

static lum_status simulate(lum_batch *batch)
{
    lum_fence last_frame = lum_render_fence(batch->engine);
    simulating = batch->tick;
    lum_render_wait(batch->engine, last_frame);
    if (batch->tick != 2)
        return LUM_OK;
    return lum_render_submit(batch->engine, LUM_COMMAND(.run = await_next_tick, .data = &batch->tick, .data_size = 8));
}

static lum_status declare(lum_engine *engine)
{
    return lum_system_add(lum_engine_world(engine),
                          LUM_SYSTEM(.name = "simulate", .run = simulate, .flags = LUM_SYSTEM_MAIN_THREAD));
}

LUM_MODULE(.name = "busy", .declare = declare);
END
    lumina --offscreen --fast --ticks 3 --workers 1 --size 64x64 --trace trace.json ./busy.so
    jq -e '[.traceEvents[] | select(.ph == "X")] as $all | ($all | map(select(.name == "simulate")) | max_by(.ts)) as $tick
        | any($all[]; .name == "draw frame" and .ts > $tick.ts and .ts + .dur < $tick.ts + $tick.dur)' trace.json
}

run_tests
