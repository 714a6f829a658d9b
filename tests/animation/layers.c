/* Blends, layers, and asking for a clip again. */
#include "animation/checks.h"

static const lum_blend_point gaits[] = { { "walk", 1 }, { "run", 5 } };

static void add_figures(void)
{
    for (int i = 0; i < 4; i++)
        e[i] = add_figure(V(0, 0, 0));
}

static lum_status tell_events(lum_batch *batch)
{
    size_t count;
    const lum_animation_event *event = lum_batch_events(batch, LUM_ANIMATION_EVENT, &count);
    for (; count--; event++) {
        const char kinds[] = "MLE";
        tell("%d:%c%c%u ", (int)batch->tick, 'a' + (int)(uint32_t)event->entity.id, kinds[event->kind], event->layer);
    }
    return LUM_OK;
}

static void listen(void)
{
    lum_system_add(world, LUM_SYSTEM(.name = "listen", .run = tell_events, .stage = LUM_STAGE_ANIMATION,
                                     .reads = { LUM_ANIMATION_EVENT }));
}

/* The last goes from a walk to a run, a quarter of the way through its cycle. */
static void blend_gaits(void)
{
    const float parameters[] = { -3, 3, 9, now <= 15 ? 1 : 5 };
    const float phases[] = { elapsed(), elapsed() / 0.75f, elapsed() * 2,
                             now <= 16 ? elapsed() : elapsed() * 2 - 0.25f };
    const float angles[] = { 40, 60, 80, now <= 15 ? 40 : 80 };
    for (int i = 0; i < 4; i++) {
        LOOP_ON(e[i], .blend = gaits, .blend_count = 2, .parameter = parameters[i], .marks = &(float){ 0.4f },
                .mark_count = i == 1);
        REQUIRE_NEAR(arm_angle(e[i]), angles[i] * (phases[i] - floorf(phases[i] + 1e-4f)), 0.1);
    }
}

TEST(blend_keeps_its_clips_in_step_as_its_parameter_changes)
{
    SIMULATE_FIGURES(64, add_figures, blend_gaits, .declare = listen);
    REQUIRE_TEXT(story, "18:bM0 30:cL0 38:dL0 45:bL0 60:aL0 60:cL0 63:bM0 ");
}

static void fade_from_a_blend(void)
{
    if (now <= 10)
        PLAY_ON(e[0], .blend = gaits, .blend_count = 2, .parameter = 3, .time = 0.5, .flags = LUM_PLAYHEAD_PAUSED);
    else if (now <= 50)
        PLAY_ON(e[0], "wave", .fade = 0.5f);
    else
        REQUIRE_OK(lum_animation_stop(engine, e[0], 0, 0.25f));
    REQUIRE_NEAR(arm_angle(e[0]), now <= 50 ? lum_clamp(30 + 2 * (now - 11), 30, 90) : lum_max(90 - 6 * (now - 51), 0),
                 0.1);
}

TEST(blend_cross_fades_to_a_clip_and_a_stopped_clip_to_the_rest_pose)
{
    SIMULATE_FIGURES(70, add_figures, fade_from_a_blend);
}

static void lay_a_wave_over_a_walk(void)
{
    add_figures();
    for (int i = 0; i < 3; i++)
        PLAY_ON(e[i], "walk");
    PLAY_ON(e[0], "wave", .layer = 1, .mask = NAMES("head", "CHEST"), .mask_count = 2);
    PLAY_ON(e[1], "wave", .layer = 4, .weight = 0.5f);
    PLAY_ON(e[1], "run", .layer = 2, .time = 0.5, .mask = NAMES("arm"), .mask_count = 1);
    PLAY_ON(e[2], "wave", .layer = 1, .zeros = LUM_ZEROS_LITERAL, .speed = 1);
    PLAY_ON(e[3], "wave", .layer = 1, .fade = 0.25f);
}

static void check_layers(void)
{
    REQUIRE_NEAR(arm_angle(e[0]), 90, 0.1);
    REQUIRE_AT(bone(e[0], "foot"), 0, 0.1f, elapsed());
    REQUIRE_NEAR(arm_angle(e[1]), 85, 0.1);
    REQUIRE_AT(bone(e[1], "foot"), 0, 0.9f - 0.8f * sqrtf(0.5f), elapsed() - 0.8f * sqrtf(0.5f));
    REQUIRE_NEAR(arm_angle(e[2]), 40 * elapsed(), 0.1);
    if (now >= 21)
        REQUIRE_OK(lum_animation_stop(engine, e[3], 1, 0.5f));
    REQUIRE_NEAR(arm_angle(e[3]), now < 21 ? lum_min(6 * (now - 1), 90) : lum_max(90 - 3 * (now - 21), 0), 0.1);
    REQUIRE_EQUAL(((const lum_layers *)lum_entity_read(world, e[3], LUM_LAYERS))->layers[0].is_active, now < 51);
}

TEST(layer_moves_only_its_masked_bones_by_its_weight_in_order_and_fades_in_and_out)
{
    SIMULATE_FIGURES(55, lay_a_wave_over_a_walk, check_layers, .declare = listen);
    REQUIRE_TEXT(story, "1:aE1 1:bE2 1:bE4 1:cE1 1:dE1 ");
}

static void ask_again(void)
{
    PLAY_ON(e[0], "run");
    PLAY_ON(e[1], "wave", .layer = 1);
    if (now == 1 || now == 32)
        PLAY_ON(e[2], "run");
    PLAY_ON(e[3], "run", .restart = now == 11 || now == 45);
    if (now > 30)
        REQUIRE_NEAR(arm_angle(e[0]), 80, 0.1);
}

TEST(clip_that_is_asked_for_in_every_tick_ends_once_and_one_asked_for_anew_plays_again)
{
    SIMULATE_FIGURES(80, add_figures, ask_again, .declare = listen);
    REQUIRE_TEXT(story, "1:bE1 30:aE0 30:cE0 40:dE0 61:cE0 74:dE0 ");
}

#define REFUSED(cause, ...) \
    REQUIRE_FAILURE(lum_animation_play(engine, e[0], LUM_ANIMATION(__VA_ARGS__)), LUM_ERROR_INVALID, cause)

static void make_mistakes(void)
{
    const lum_blend_point falling[] = { { "walk", 1 }, { "run", 1 } }, unknown[] = { { "walk", 1 }, { "fly", 2 } };
    add_figures();
    REFUSED("must be finite and rise", .blend = falling, .blend_count = 2);
    REFUSED(".blend_count", .blend = gaits);
    REFUSED(".parameter is NaN", .blend = gaits, .blend_count = 2, .parameter = NAN);
    REFUSED("the limit is 4", .layer = 5);
    REFUSED("give a .layer of 1 or more", .mask = NAMES("arm"), .mask_count = 1);
    REFUSED(".weight is 2", .layer = 1, .weight = 2);
    REFUSED("1 to 4", .layer = 1, .mask = NAMES("a", "b", "c", "d", "e"), .mask_count = 5);
    REFUSED("needs a name", .layer = 1, .mask = NAMES(NULL), .mask_count = 1);
    PLAY_ON(e[0], .blend = unknown, .blend_count = 2);
}

TEST(mistake_in_a_blend_or_a_layer_is_named)
{
    SIMULATE_FIGURES(1, make_mistakes, .status = 1);
    REQUIRE_CONTAINS(logged, "no clip \"fly\", only walk, run");
}

static void mask_a_wing(void)
{
    PLAY_ON(add_figure(V(0, 0, 0)), "wave", .layer = 1, .mask = NAMES("wing"), .mask_count = 1);
}

TEST(bone_of_a_mask_that_the_model_lacks_is_named)
{
    SIMULATE_FIGURES(1, mask_a_wing, .status = 1);
    REQUIRE_CONTAINS(logged, "no bone \"wing\"");
}
