#!/usr/bin/env bash
# The manual's examples work in each context that their pages allow. manual.sh only compiles them.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

# Prints the first display under the page's EXAMPLES.
example_of() {
    sed -n '/^\.Sh EXAMPLES/,/^\.Ed/p' "$top_srcdir/man/$1" | sed '1,/^\.Bd/d; $d; s/\\e/\\/g'
}

# Prints a module that evaluates CALL once, in the context that its argument names.
host() {
    cat <<'END'
#include <string.h>
static lum_engine *engine;
static lum_world *world;
static lum_scheduler *scheduler;
static lum_entity subject; /* has a transform, and whatever START adds */

static bool in(const char *context)
{
    return strcmp(lum_engine_argument(engine, 0), context) == 0;
}
static lum_status call(void *data)
{
    __attribute__((unused)) lum_batch *batch = data;
    const bool worked = (CALL);
    printf("%s\n", worked ? "worked" : lum_error_message());
    lum_engine_quit(engine, !worked);
    return LUM_OK;
}
static lum_status call_in_system(lum_batch *batch)
{
    return batch->tick == 3 ? call(batch) : LUM_OK;
}
static lum_status host_declare(lum_engine *given)
{
    engine = given, world = lum_engine_world(engine), scheduler = lum_engine_scheduler(engine);
    DECLARE;
    if (!strstr(lum_engine_argument(engine, 0), "system"))
        return in("declare") ? call(NULL) : LUM_OK;
    const bool renders = in("render-system") || in("main-render-system");
    const bool is_main = in("main-system") || in("main-render-system");
    return lum_system_add(world, LUM_SYSTEM(.name = "host", .run = call_in_system,
        .stage = renders ? LUM_STAGE_RENDER : LUM_STAGE_UPDATE, .flags = is_main ? LUM_SYSTEM_MAIN_THREAD : 0, ACCESS));
}
static lum_status host_start(lum_engine *given)
{
    subject = LUM_SPAWN(world, { LUM_TRANSFORM, NULL });
    START;
    if (in("job"))
        return lum_job_submit(scheduler, LUM_JOB(.run = call));
    if (in("coroutine"))
        return lum_coroutine_start(given, LUM_COROUTINE(.run = call));
    return in("start") ? call(NULL) : LUM_OK;
}
LUM_MODULE(.name = "host", .declare = host_declare, .start = host_start);
END
}

run() {
    lumina --fast --validate --log-level warning "$@"
}

# require_works PAGE CALL CONTEXT...: CALL is true in each context, and nothing is logged. The variables `declare` and
# `start` may hold statements for the module's functions, and `access` fields for its system.
require_works() {
    local context declare=${declare-} start=${start-}
    {
        example_of "$1"
        printf '#define %s\n' "CALL $2" "ACCESS ${access-}" "DECLARE ${declare//$'\n'/}" "START ${start//$'\n'/}"
        host
    } | build_module host
    for context in "${@:3}"; do
        if ! run host.so "$context" >stdout 2>stderr || [[ $(tail -n 1 stdout) != worked || -s stderr ]]; then
            fail "$1, in $context:" "$(cat stdout stderr)"
        fi
    done
}

ticks=(start system main-system)
anywhere=(declare "${ticks[@]}" render-system coroutine job)

# Statements that make assets without a file.
sound='lum_asset_create(engine, LUM_ASSET(.name = "wind.ogg", .sound = LUM_SOUND_DATA(.rate = 48000,
           .channel_count = 1, .frame_count = 1, .samples = (float[]){ 0 })))'
image='lum_asset_create(engine, LUM_ASSET(.name = "grass.png", .image = LUM_IMAGE_DATA(.width = 1, .height = 1,
           .pixels = (uint8_t[]){ 255, 255, 255, 255 })))'

test_examples_that_change_the_world_work_in_start_and_in_systems() {
    require_works lum_entity_create.3 '!strike_a_spark(world)' "${ticks[@]}"
    access='.reads_others = { LUM_TRANSFORM }' require_works lum_entity_read.3 '!raise_a_flag(world, subject)' \
        "${ticks[@]}"
    require_works lum_entity_set_name.3 '!require_a_door(world)' "${ticks[@]}"
    require_works lum_entity_set_parent.3 '!build_a_tank(world)' "${ticks[@]}"
    require_works lum_world_set_time_scale.3 '!leave_with_a_player(world)' "${ticks[@]}"
    access='.writes = { LUM_BYTES }' require_works lum_buffer_create.3 '!wall_the_north(world)' "${ticks[@]}"
    declare=$sound require_works lum_sound_play.3 'change_music(engine, (lum_entity){ 0 }, "wind.ogg").id' "${ticks[@]}"
}

test_examples_of_declarations_work_in_declare() {
    require_works lum_component_declare.3 '!declare_bags(world)' declare
    require_works lum_system_add.3 '!declare_sinking(world)' declare
    require_works lum_asset_create.3 '!declare(engine)' declare
    require_works lum_asset_type_add.3 'add_sprites(engine).id' declare
    require_works lum_bus_add.3 'declare_radio(engine).id' declare
    require_works lum_world_emit.3 '!score_once(world)' declare
}

test_examples_of_systems_work_with_the_access_that_they_state() {
    local moves='.writes = { LUM_TRANSFORM }' was='lum_entity_read(world, subject, LUM_TRANSFORM)'
    declare='declare_sinking(world)' require_works lum_system_add.3 "((const lum_transform *)$was)->position.y < 0" \
        main-system
    declare='declare_jitter(world)' require_works lum_random_bits.3 "((const lum_transform *)$was)->position.x != 0" \
        main-system
    declare='declare_play_time(world)' require_works lum_singleton_read.3 \
        '((const play_time *)lum_singleton_read(world, PLAY_TIME))->seconds > 0' main-system
    declare='declare_guards(world)' \
        start='LUM_SPAWN(world, { LUM_TRANSFORM, &(lum_transform){ .position.x = 1 } }, { LUM_PRESENCE, NULL });
               lum_entity_set(world, subject, LUM_SENSES, &(lum_senses){ .hearing_range = 9 })' \
        require_works lum_world_space.3 "((const lum_transform *)$was)->rotation.w < 1" main-system
    declare='declare_actions(engine)' access=$moves require_works lum_control_down.3 '!walk(batch)' system
    access='.reads = { LUM_ASSET_CHANGED }' require_works lum_asset_load.3 '!check_assets(batch)' system
    access='.reads = { LUM_SAVE_EVENT }' require_works lum_engine_save.3 '!quick_save(batch)' system
    require_works lum_window_set_title.3 '!look_while_held(batch)' main-system main-render-system
    require_works lum_ui_begin.3 '!show_mixer(batch)' main-render-system
    require_works lum_audio_get_statistics.3 'music_level(engine) == 0' render-system coroutine job
    require_works lum_animation_play.3 '!pose_walker(batch, subject, 1)' system main-system
}

test_example_of_a_query_works_on_the_main_thread() {
    require_works lum_batch_read.3 '!count_last_seconds(world, &(size_t){ 0 })' start main-system coroutine
}

test_example_of_a_loading_screen_works_in_a_coroutine() {
    declare="${image/grass.png/castle.glb}; $sound" require_works lum_asset_wait.3 '!load_level(engine)' coroutine
}

test_examples_of_physics_work_in_systems_that_declare_it() {
    needs_drivers bullet
    local floor='LUM_SPAWN(world, { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_box(1, 1, 1) } },
                           { LUM_TRANSFORM, (lum_transform[]){ lum_transform_at(lum_vec3_make(0, 0, -5)) } })'
    start=$floor access='.reads = { LUM_PHYSICS }' require_works lum_physics_cast.3 \
        'underfoot(batch, subject, lum_vec3_make(0, 2, -5)).id' system main-system
    start="$floor; lum_entity_set(world, subject, LUM_CAMERA, NULL)" \
        access='.reads = { LUM_CAMERA, LUM_TRANSFORM, LUM_PHYSICS }' \
        require_works lum_camera_ray.3 'pointed_at(batch).id' system main-system
    access='.reads = { LUM_TRIGGER_ENTERED }' require_works lum_body_apply_force.3 '!launch(batch)' system
}

test_examples_for_any_thread_work_in_every_context() {
    declare=$image require_works lum_texture_create.3 'declare_lawn(engine).material.id' "${anywhere[@]}"
    declare=$image require_works lum_asset_image.3 'height_at(engine, lum_asset_load(engine, "grass.png"), 0, 0) == 1' \
        "${anywhere[@]}"
    require_works lum_draw_text.3 '!draw_score(engine, 3)' "${anywhere[@]}"
    require_works lum_render_submit.3 '!mark_level(engine, 3)' "${anywhere[@]}"
    require_works lum_engine_post.3 '!find_path(&(errand){ engine, subject })' "${anywhere[@]}"
    require_works lum_job_submit.3 '!sum_squares(scheduler, (int[]){ 1, 2, 3, 4 })' "${anywhere[@]}"
    require_works lum_counter_wait.3 '!fib(&(term){ scheduler, 5 })' "${anywhere[@]}"
    require_works lum_parallel_for.3 '!total_mass(scheduler, (float[]){ 1 }, 1, &(double){ 0 })' "${anywhere[@]}"
    require_works lum_future_create.3 '!length_of(scheduler, "four", &(size_t){ 0 })' "${anywhere[@]}"
    require_works lum_serial_create.3 '!count_to_three(scheduler)' "${anywhere[@]}"
    require_works lum_file_replace.3 '!save_score(scheduler, 3)' "${anywhere[@]}"
    require_works lum_file_read.3 '!count_lines(scheduler, "score.txt", &(size_t){ 0 })' "${anywhere[@]}"
}

test_examples_for_a_program_without_an_engine_work_on_its_own_world() {
    declare='lum_world *own = lum_world_create(NULL); lum_input *input = lum_input_create(own);
             const lum_status status = step_with_input(own, input);
             lum_input_destroy(input), lum_world_destroy(own); if (status) return status' \
        require_works lum_input_post.3 true declare
    declare='lum_world *own = lum_world_create(NULL); const lum_status status = foresee(own, &(size_t){ 0 });
             lum_world_destroy(own); if (status) return status' require_works lum_snapshot_create.3 true declare
}

test_examples_of_whole_modules_run() {
    local page arguments
    for page in LUM_MODULE.3 lum_console_add.3 lum_coroutine_start.3 lum_net_listen.3 lum_world_local.3 \
        lumina-threading.7 lumina-physics.7 lumina-navigation.7; do
        [[ $page != *navigation* ]] || { has_driver bullet && has_driver recast; } || continue
        [[ $page != *physics* ]] || has_driver bullet || continue
        [[ $page != *net* ]] || has_driver quic || continue
        example_of "$page" | build_module game
        case $page in
        LUM_MODULE.3) arguments=(game.so 2) ;;
        lum_net_listen.3) arguments=(--listen 127.0.0.1:0 game.so) ;;
        *) arguments=(game.so) ;;
        esac
        require_status 0 run --ticks 3 "${arguments[@]}"
        require_equal "$page: $(<stderr)" "$page: "
    done
}

run_tests
