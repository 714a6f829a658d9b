/* Playback, as attachments and events show it. A tick's UPDATE sees what the ANIMATION of the tick before has done. */
#include "animation/checks.h"
#include "animation/playback.h"
#include "animation/rig.h"

static lum_entity attach(lum_entity parent, lum_attachment attachment)
{
    const lum_entity child = LUM_SPAWN(world, { LUM_TRANSFORM, NULL }, { LUM_ATTACHMENT, &attachment });
    REQUIRE_OK(lum_entity_set_parent(world, child, parent));
    return child;
}

static void require_place(lum_entity entity, double x, double y)
{
    const lum_transform *pose = lum_entity_read(world, entity, LUM_GLOBAL_TRANSFORM);
    REQUIRE_NEAR(pose->position.x, x, 1e-3);
    REQUIRE_NEAR(pose->position.y, y, 1e-3);
}

static void require_hand(lum_entity hand, double degrees)
{
    require_place(hand, 2 * cos(degrees * LUM_PI / 180), 2 * sin(degrees * LUM_PI / 180));
}

static void start_clips(void)
{
    for (int i = 0; i < 6; i++) {
        e[i] = add_rig(0, 0);
        e[10 + i] = attach(e[i], i < 4 ? (lum_attachment){ .node = "hand" }
                                       : (lum_attachment){ .node = "Lamp", .position.x = 1 });
    }
    PLAY_ON(e[0], "raise");
    PLAY_ON(e[1], "RAISE", .speed = 2, .flags = LUM_PLAYHEAD_LOOPING);
    PLAY_ON(e[2], .index = 0, .speed = -1);
    PLAY_ON(e[3], "raise", .time = 0.5, .flags = LUM_PLAYHEAD_PAUSED);
    PLAY_ON(e[4], "slide");
    PLAY_ON(e[5], "blink");
}

static void check_poses(void)
{
    const double time = (now - 1) / 60.0;
    if (now == 1)
        return;
    require_hand(e[10], 90 * fmin(time, 1));
    require_hand(e[11], 3 * ((now - 1) % 30));
    require_hand(e[12], 90 * fmax(1 - time, 0));
    require_hand(e[13], 45);
    require_place(e[14], -3 - 40 * fmin(fmax(time - 0.5, 0), 0.5), 8 * fmin(time, 0.5));
    require_place(e[15], time < 0.5 ? -3 : -2, 0);
}

TEST_EACH(bone_is_where_its_keys_put_it_at_each_of_them_and_between, WORKER_ROUNDS)
{
    prepare(_i);
    write_rig();
    SIMULATE(90, start_clips, check_poses);
}

static void fade_to_another(void)
{
    if (now > 60)
        PLAY_ON(e[0], "blink", .fade = 0.5f,
                .flags = LUM_PLAYHEAD_LOOPING); /* again and again, which does not restart it */
    if (now > 61)
        require_hand(e[10], fmax(90 - 3 * (now - 61), 0));
}

TEST(cross_fade_goes_evenly_from_one_clip_to_the_other)
{
    prepare(1);
    write_rig();
    SIMULATE(100, start_clips, fade_to_another);
}

static lum_status tell_events(lum_batch *batch)
{
    size_t count;
    const lum_animation_event *event = lum_batch_events(batch, LUM_ANIMATION_EVENT, &count);
    for (; count--; event++)
        tell("%d:%c%c%u ", (int)batch->tick, 'a' + (int)(uint32_t)event->entity.id, "MLE"[event->kind], event -> mark);
    return LUM_OK;
}

static void listen(void)
{
    lum_system_add(world, LUM_SYSTEM(.name = "listen", .run = tell_events, .stage = LUM_STAGE_ANIMATION,
                                     .reads = { LUM_ANIMATION_EVENT }));
}

static void set_marks(void)
{
    const float marks[] = { 0, 0.1f, 1 };
    PLAY_ON(add_rig(0, 0), "raise", .flags = LUM_PLAYHEAD_LOOPING, .marks = marks, .mark_count = 2);
    PLAY_ON(add_rig(0, 0), "raise", .speed = -2, .marks = marks + 1, .mark_count = 2);
}

TEST(marks_loops_and_ends_give_one_event_each_in_the_tick_that_passes_them)
{
    prepare(1);
    write_rig();
    SIMULATE(130, set_marks, .declare = listen);
    REQUIRE_TEXT(story, "1:aM0 1:bM1 6:aM1 27:bM0 30:bE0 60:aM0 60:aL0 66:aM1 120:aM0 120:aL0 126:aM1 ");
}

static void open_a_flipbook(void)
{
    const lum_flipbook book = { { 4, 8, 16, 32 }, .columns = 3, .first_frame = 2, .frame_count = 3, .rate = 10 };
    e[0] = LUM_SPAWN(world, { LUM_SPRITE, NULL }, { LUM_FLIPBOOK, &book });
}

static void check_frame(void)
{
    const lum_rectangle region = ((const lum_sprite *)lum_entity_read(world, e[0], LUM_SPRITE))->region;
    const lum_rectangle frames[] = { { 36, 8, 16, 32 }, { 4, 40, 16, 32 }, { 20, 40, 16, 32 } };
    REQUIRE(now == 1 || memcmp(&region, &frames[now > 13 ? 2 : (now - 1) / 6], sizeof region) == 0);
}

TEST(flipbook_turns_its_frames_row_by_row_and_stays_on_the_last)
{
    SIMULATE(30, open_a_flipbook, check_frame, .declare = listen);
    REQUIRE_TEXT(story, "18:aE0 ");
}

static void make_mistakes(void)
{
    e[0] = add_rig(0, 0);
    REQUIRE_OK(lum_entity_set_name(world, e[0], "hero"));
    PLAY_ON(e[0], "blip");
    attach(e[0], (lum_attachment){ .node = "foot" });
    LUM_SPAWN(world, { LUM_SPRITE, NULL }, { LUM_FLIPBOOK, NULL });
    REQUIRE_FAILURE(lum_animation_play(engine, e[0], LUM_ANIMATION(.speed = NAN)), LUM_ERROR_INVALID,
                    "entity \"hero\": its .speed is nan");
    REQUIRE_FAILURE(lum_animation_play(engine, e[0], LUM_ANIMATION(.marks = (float[9]){ 0 }, .mark_count = 9)),
                    LUM_ERROR_INVALID, "8 marks");
}

TEST(clip_or_a_node_that_the_model_lacks_is_named)
{
    prepare(1);
    write_rig();
    SIMULATE(3, make_mistakes, .status = 1);
    REQUIRE_CONTAINS(logged,
                     "cannot animate entity \"hero\": its model has no clip \"blip\", only blink, raise, slide");
    REQUIRE_CONTAINS(logged, "its parent's model has no node \"foot\"");
    REQUIRE_CONTAINS(logged, "its flipbook needs a .frame_count");
}

static void save_and_go_back(void)
{
    WAIT_TICKS(20);
    lum_snapshot *snapshot = lum_snapshot_create(world);
    WAIT_TICKS(15);
    REQUIRE_OK(lum_snapshot_restore(snapshot, world));
    lum_snapshot_destroy(snapshot);
    WAIT_TICKS(10);
    require_hand(e[10], 45);

    const lum_pose_inputs inputs = { .animator = lum_entity_read(world, e[0], LUM_ANIMATOR), .back = 0.5f };
    lum_playback midway[1 + LUM_MAX_LAYERS];
    lum_playbacks_of(&inputs, lum_asset_model(engine, loaded("rig.gltf")), midway);
    REQUIRE_NEAR(midway->current.clips[0].time, 29.5 / 60, 1e-6);
}

TEST(playback_is_saved_and_a_frame_between_ticks_gets_a_time_between_them)
{
    prepare(1);
    write_rig();
    SIMULATE(0, start_clips, .story = save_and_go_back);
}
