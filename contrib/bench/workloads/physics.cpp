/* 1,000 awake boxes in stacks of five. `physics` is a whole tick against a step of the bare library, and `overlap` a
 * frame whose RENDER stage takes as long as the step, against the same with no workers. */
#include "contestant.h"
#include "peers/bullet.h"

namespace bench
{
namespace
{

constexpr int box_count = 1000, stack_height = 5, warm_up = 60, ticks = 120;

lum_vec3 place_of(int box)
{
    const int stack = box / stack_height, row = stack / 20;
    return { 2.0f * static_cast<float>(stack % 20), 0.5f + static_cast<float>(box % stack_height),
             2.0f * static_cast<float>(row) };
}

void require_standing(float height_of_last)
{
    require_equal("the height of the last box, in decimetres", std::lround(height_of_last * 10), 45);
}

lum_entity last_box;
lum_time first_tick, last_tick, render_time;

lum_status render(lum_batch *)
{
    for (const lum_time until = lum_clock_now() + render_time; lum_clock_now() < until;)
        continue;
    return LUM_OK;
}

lum_status note_end_of_frame(lum_batch *batch)
{
    (batch->tick <= warm_up ? first_tick : last_tick) = lum_clock_now();
    if (batch->tick == warm_up + ticks)
        require_standing(
            static_cast<const lum_transform *>(lum_entity_read(batch->world, last_box, LUM_TRANSFORM))->position.y);
    return LUM_OK;
}

lum_entity add_box(lum_world *world, lum_vec3 position, lum_vec3 size)
{
    const lum_transform transform = { position, LUM_QUAT_IDENTITY, { 1, 1, 1 } };
    const lum_collider collider = { lum_shape_box(size.x, size.y, size.z) };
    const lum_entity entity = lum_entity_create(world);
    require_ok(lum_entity_set(world, entity, LUM_TRANSFORM, &transform));
    require_ok(lum_entity_set(world, entity, LUM_COLLIDER, &collider));
    return entity;
}

lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const lum_body awake = { LUM_BODY_DYNAMIC, LUM_BODY_NEVER_SLEEPS };
    add_box(world, { 0, -0.5f, 0 }, { 200, 1, 200 });
    for (int i = 0; i < box_count; i++)
        require_ok(lum_entity_set(world, last_box = add_box(world, place_of(i), { 1, 1, 1 }), LUM_BODY, &awake));
    require_ok(lum_system_add(world, LUM_SYSTEM(.name = "render", .run = render, .stage = LUM_STAGE_RENDER,
                                                .flags = LUM_SYSTEM_MAIN_THREAD)));
    return lum_system_add(world, LUM_SYSTEM(.name = "stopwatch", .run = note_end_of_frame, .stage = LUM_STAGE_FRAME_END,
                                            .flags = LUM_SYSTEM_MAIN_THREAD));
}

double frame_time(int workers, double render_milliseconds)
{
    render_time = LUM_MILLISECONDS(render_milliseconds);
    run_engine({ sizeof(lum_module), LUM_ABI_VERSION, "physics", nullptr, start },
               { "--fast", "--workers=" + std::to_string(workers), "--ticks=" + std::to_string(warm_up + ticks + 1) });
    return static_cast<double>(last_tick - first_tick) / (ticks + 1) / 1e6;
}

double bare_step()
{
    btBoxShape slab({ 100, 0.5f, 100 }), cube({ 0.5f, 0.5f, 0.5f });
    Bullet bullet(9.81f);
    bullet.add(slab, 0, { 0, -0.5f, 0 });
    for (int i = 0; i < box_count; i++)
        bullet.add(cube, 1, { place_of(i).x, place_of(i).y, place_of(i).z });
    const double seconds = seconds_each(warm_up, ticks, [&] { bullet.step(); });
    require_standing(bullet.bodies.back().getWorldTransform().getOrigin().y());
    return seconds * 1e3;
}

const Workload physics("physics", "ms", { "bullet", 0.65 },
                       {
                           { "lumina", [] { return frame_time(thread_count() - 1, 0); } },
                           { "bullet", bare_step },
                       });

const Workload overlap("overlap", "ms", { "baseline", 0.6 },
                       {
                           { "lumina", [] { return frame_time(thread_count() - 1, frame_time(0, 0)); } },
                           { "baseline", [] { return frame_time(0, frame_time(0, 0)); } },
                       });

} // namespace
} // namespace bench
