/* Saves the game with a picture of it, at each flag and by the player's wish, and lists the saves. */
#include "islands.h"

#include <stdio.h>

enum {
    MAX_SAVES = 64
};

static struct {
    char slot[64], label[384];
    lum_texture picture;
} saves[MAX_SAVES];
static size_t save_count;
static char typed_name[32] = "camp";

/* The bot does not play over the player's save. */
const char *flag_slot(void)
{
    return chosen.has_bot ? "bot" : "progress";
}

static lum_status list_saves(void *engine)
{
    lum_save_info found[MAX_SAVES];
    size_t count = 0, i = 0;
    lum_engine_list_saves(engine, found, MAX_SAVES, &count);
    for (; i < count && i < MAX_SAVES; i++) {
        const lum_save_preview *preview = lum_engine_read_save_preview(engine, found[i].slot);
        snprintf(saves[i].slot, sizeof saves[i].slot, "%s", found[i].slot);
        snprintf(saves[i].label, sizeof saves[i].label, "%s\n%s", found[i].slot, preview ? preview->title : "Damaged");
        saves[i].picture = preview && preview->picture
                               ? lum_texture_create(engine, LUM_TEXTURE(found[i].slot, .image = preview->picture))
                               : (lum_texture){ 0 };
        lum_save_preview_destroy(preview);
    }
    save_count = i;
    return LUM_OK;
}

static bool awaits_picture(lum_engine *engine)
{
    lum_window_info window = { .size = sizeof window };
    return lum_window_get_info(engine, &window) == LUM_OK && window.width && !lum_render_get_screenshot(engine);
}

static lum_status save(lum_engine *engine, const char *slot)
{
    lum_render_screenshot(engine, NULL, LUM_SCREENSHOT_NO_HUD);
    while (awaits_picture(engine) && lum_coroutine_wait_frame(engine) == LUM_OK)
        continue;
    const progress *game = lum_singleton_read(lum_engine_world(engine), PROGRESS);
    lum_engine_set_save_preview(engine, lum_frame_format(engine, "Score %d, hearts %d", game->score, game->hearts),
                                lum_render_get_screenshot(engine));
    return lum_engine_save(engine, slot);
}

static lum_status save_at_flag(void *engine)
{
    return save(engine, flag_slot());
}

static lum_status save_by_name(void *engine)
{
    return save(engine, typed_name);
}

void show_saves(lum_engine *engine, bool can_save)
{
    lum_gui_row(engine, LUM_WIDGET(.flags = can_save ? 0 : LUM_WIDGET_DISABLED));
    const bool is_entered = lum_gui_text_field(engine, LUM_WIDGET("Name", .grow = 1), typed_name, sizeof typed_name);
    if (lum_gui_button(engine, LUM_WIDGET(.label = "Save")) || is_entered)
        lum_coroutine_start(engine, LUM_COROUTINE(.name = "save", .run = save_by_name, .data = engine));
    lum_gui_end(engine);
    lum_gui_list(engine, LUM_WIDGET(.height = 360));
    for (size_t i = 0; i < save_count; i++) {
        const lum_sprite picture = { .texture = saves[i].picture, .tint.a = !saves[i].picture.id, .size = { 160, 90 } };
        if (lum_gui_button(engine, LUM_WIDGET(saves[i].label, .name = saves[i].slot, .picture = picture)))
            lum_engine_load(engine, saves[i].slot);
    }
    lum_gui_end(engine);
}

static lum_status follow_game(lum_batch *batch)
{
    size_t count, ended;
    const happening *news = lum_batch_events(batch, HAPPENING, &count);
    for (size_t i = 0; i < count; i++)
        if (news[i].what == RAISED_FLAG)
            lum_coroutine_start(batch->engine,
                                LUM_COROUTINE(.name = "save", .run = save_at_flag, .data = batch->engine));
    lum_batch_events(batch, LUM_SAVE_EVENT, &ended);
    if (ended || lum_engine_frame(batch->engine) == 1)
        lum_coroutine_start(batch->engine, LUM_COROUTINE(.name = "list", .run = list_saves, .data = batch->engine));
    return LUM_OK;
}

void declare_saves(lum_engine *engine)
{
    lum_system_add(lum_engine_world(engine),
                   LUM_SYSTEM(.name = "follow game", .run = follow_game, .stage = LUM_STAGE_RENDER,
                              .flags = LUM_SYSTEM_MAIN_THREAD, .reads = { HAPPENING, LUM_SAVE_EVENT }));
}
