/* The visitor's camera, with a lantern in hand; a minimap; and the camera that the monitor shows. All are local, so the
 * mouse turns the view in every frame. */
#include "gallery.h"

#define V lum_vec3_make

typedef struct stop {
    const char *caption;
    lum_vec3 place, target;
} stop;

typedef struct visitor {
    float yaw, pitch;
    uint32_t stop;
} visitor;

static const stop stops[] = {
    { "The courtyard", { 1.5f, 3.6f, 10.5f }, { 0, 0.8f, -1 } },
    { "Water: a shader that reads the scene", { 2.6f, 2.4f, 3.9f }, { -0.4f, 0.4f, 0 } },
    { "A dissolve by entity, in a spot light", { 3.2f, 2.3f, 3.8f }, { 7, 1, -0.4f } },
    { "Particles, and a point light's shadows", { -3.6f, 2.8f, 3.8f }, { -7, 1.1f, 0 } },
    { "Image-based lighting", { -0.8f, 1.9f, -1.2f }, { 0, 1.5f, -5.5f } },
    { "Cut-outs, among 300 lights", { 12.5f, 2.2f, -15.5f }, { 4, 0.3f, -12 } },
};

static const uint32_t stop_count = sizeof stops / sizeof *stops;

static lum_component VISITOR;
static lum_texture monitor;
static lum_material brass, flame, marker;

static void go_to(size_t index, visitor *own, lum_transform *eye)
{
    const stop *next = &stops[index % stop_count];
    const lum_vec3 way = lum_vec3_normalize(lum_vec3_subtract(next->target, next->place));
    *own = (visitor){ lum_atan2(-way.x, -way.z), lum_asin(way.y), (uint32_t)(next - stops) };
    eye->position = next->place;
}

static float axis(lum_engine *engine, lum_control more, lum_control less)
{
    return (float)(lum_control_down_now(engine, more) - lum_control_down_now(engine, less));
}

static lum_status walk(lum_batch *batch)
{
    lum_engine *engine = batch->engine;
    visitor *own = lum_batch_write(batch, VISITOR);
    lum_transform *eye = lum_batch_write(batch, LUM_TRANSFORM);
    const bool looks = lum_control_down_now(engine, LUM_MOUSE_RIGHT);
    const lum_vec2 motion = looks ? lum_pointer_get_now(engine).motion : (lum_vec2){ 0, 0 };
    lum_window_set_captured(engine, looks);
    if (lum_control_pressed_now(engine, LUM_KEY_SPACE))
        go_to(own->stop + 1, own, eye);
    if (lum_control_pressed_now(engine, LUM_KEY_F12))
        lum_render_screenshot(engine, "gallery.png", LUM_SCREENSHOT_NO_HUD);

    own->yaw -= 0.003f * motion.x;
    own->pitch = lum_clamp(own->pitch - 0.003f * motion.y, -1.5f, 1.5f);
    eye->rotation = lum_quat_turn(lum_quat_turn(LUM_QUAT_IDENTITY, V(1, 0, 0), own->pitch), V(0, 1, 0), own->yaw);
    const lum_vec3 step = { axis(engine, LUM_KEY_D, LUM_KEY_A), 0, axis(engine, LUM_KEY_S, LUM_KEY_W) };
    eye->position = lum_vec3_add_scaled(eye->position, lum_quat_rotate(eye->rotation, step), 5 * batch->dt);
    return lum_draw_text(engine, LUM_TEXT(.position = { 12, -10, 0 }, .anchor = { 0, 1 }),
                         "%s\nSpace: next    WASD: move    Right button: look    F12: screenshot",
                         stops[own->stop % stop_count].caption);
}

lum_status declare_cameras(lum_engine *engine, lum_texture target)
{
    lum_world *world = lum_engine_world(engine);
    monitor = target;
    brass = lum_material_create(
        engine, LUM_MATERIAL(.name = "brass", .color = LUM_RGB(0xe0b060), .metallic = 1, .roughness = 0.35f));
    flame = lum_material_create(engine, LUM_MATERIAL(.name = "flame", .emissive = { 1, 0.75f, 0.4f, 2.5f }));
    marker = lum_material_create(
        engine, LUM_MATERIAL(.name = "marker", .color = LUM_RGB(0xffe030), .flags = LUM_MATERIAL_UNLIT));
    VISITOR =
        LUM_COMPONENT(world, visitor, LUM_FIELD(visitor, yaw), LUM_FIELD(visitor, pitch), LUM_FIELD(visitor, stop));
    return lum_system_add(lum_world_local(world),
                          LUM_SYSTEM(.name = "walk", .run = walk, .stage = LUM_STAGE_RENDER,
                                     .writes = { VISITOR, LUM_TRANSFORM }, .flags = LUM_SYSTEM_MAIN_THREAD));
}

static lum_entity spawn_camera(lum_world *local, lum_camera camera, lum_viewport viewport, lum_vec3 place, lum_vec3 way)
{
    lum_transform eye = lum_transform_at(place);
    eye.rotation = lum_quat_looking(way);
    return LUM_SPAWN(local, { LUM_TRANSFORM, &eye }, { LUM_CAMERA, &camera }, { LUM_VIEWPORT, &viewport });
}

static void carry(lum_world *local, lum_entity parent, uint32_t layer, lum_model model, lum_vec3 place, lum_vec3 size)
{
    model.flags = LUM_DRAW_NO_SHADOW;
    const lum_entity thing = spawn_shape(local, model, place, size);
    lum_entity_set(local, thing, LUM_RENDER_LAYERS, &(lum_render_layers){ .mask = layer });
    lum_entity_set_parent(local, thing, parent);
}

void spawn_cameras(lum_world *local, size_t first_stop)
{
    const lum_vec3 origin = { 0, 0, 0 }, ahead = { 0, 0, -1 };
    const lum_entity eye =
        spawn_camera(local, (lum_camera){ 0 }, (lum_viewport){ .layers = WORLD_LAYER }, origin, ahead);
    visitor own;
    go_to(first_stop, &own, lum_entity_write(local, eye, LUM_TRANSFORM));
    lum_entity_set(local, eye, VISITOR, &own);

    /* An overlay has a depth buffer of its own, so the lantern never goes into a wall. */
    lum_entity_set_parent(local,
                          spawn_camera(local, (lum_camera){ .field_of_view = 0.7f, .flags = LUM_DRAW_OVERLAY },
                                       (lum_viewport){ .layers = HAND_LAYER }, origin, ahead),
                          eye);
    carry(local, eye, HAND_LAYER, (lum_model){ .mesh = LUM_CONE, .material = brass }, V(0.44f, -0.2f, -1),
          V(0.12f, 0.06f, 0.12f));
    carry(local, eye, HAND_LAYER, (lum_model){ .mesh = LUM_SPHERE, .material = flame }, V(0.44f, -0.265f, -1),
          V(0.07f, 0.09f, 0.07f));
    carry(local, eye, HAND_LAYER, (lum_model){ .mesh = LUM_CYLINDER, .material = brass }, V(0.44f, -0.36f, -1),
          V(0.09f, 0.12f, 0.09f));
    carry(local, eye, MAP_LAYER, (lum_model){ .mesh = LUM_SPHERE, .material = marker }, origin, V(1.2f, 1.2f, 1.2f));

    spawn_camera(local, (lum_camera){ .height = 30 },
                 (lum_viewport){ 0.83f, 0.03f, 0.15f, 0.26f, .layers = WORLD_LAYER | MAP_LAYER, .order = 1 },
                 V(0, 30, -2), V(0, -1, -0.001f));
    spawn_camera(local, (lum_camera){ .field_of_view = 0.8f },
                 (lum_viewport){ .target = monitor, .layers = WORLD_LAYER }, V(-11, 2.2f, 2.5f), V(1, -0.2f, -0.5f));
}
