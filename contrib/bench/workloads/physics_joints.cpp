/* 10,000 pairs of planks, far apart and without gravity, each with a hinge of its own. One of each pair starts with a
 * spin. A whole tick, against a step of the bare library. */
#include "contestant.h"
#include "peers/bullet.h"

namespace bench
{
namespace
{

constexpr int pair_count = 10000, warm_up = 3, ticks = 10;
constexpr float first_spin = 0.5f;
constexpr lum_vec3 plank_size = { 0.8f, 0.2f, 0.5f };

lum_vec3 place_of(int pair, int plank)
{
    const int row = pair / 100;
    return { static_cast<float>(pair % 100 * 5 + plank), 0, static_cast<float>(row * 5) };
}

/* Nothing but its hinge can have set the second plank of a pair turning. */
void require_dragged(float spin)
{
    require_equal("whether a hinge has turned its second plank", std::fabs(spin) > 0.01f, true);
}

std::vector<lum_entity> second_planks;
lum_time first_tick, last_tick;

lum_entity add_plank(lum_world *world, lum_vec3 place, float spin)
{
    const lum_transform transform = lum_transform_at(place);
    const lum_collider collider = { lum_shape_box(plank_size.x, plank_size.y, plank_size.z) };
    lum_body body = { LUM_BODY_DYNAMIC, LUM_BODY_NEVER_SLEEPS | LUM_BODY_NO_GRAVITY };
    body.spin.z = spin;
    const lum_part parts[] = { { LUM_TRANSFORM, &transform }, { LUM_COLLIDER, &collider }, { LUM_BODY, &body } };
    lum_entity plank;
    require_ok(lum_entity_create_many(world, parts, std::size(parts), &plank, 1));
    return plank;
}

lum_status note_end_of_frame(lum_batch *batch)
{
    (batch->tick <= warm_up ? first_tick : last_tick) = lum_clock_now();
    return LUM_OK;
}

lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    for (int i = 0; i < pair_count; i++) {
        lum_joint hinge = { LUM_JOINT_HINGE };
        hinge.body = add_plank(world, place_of(i, 0), first_spin);
        hinge.other = second_planks.emplace_back(add_plank(world, place_of(i, 1), 0));
        hinge.anchor.x = 0.5f;
        require_ok(lum_entity_set(world, lum_entity_create(world), LUM_JOINT, &hinge));
    }
    return lum_system_add(world, LUM_SYSTEM(.name = "stopwatch", .run = note_end_of_frame, .stage = LUM_STAGE_FRAME_END,
                                            .flags = LUM_SYSTEM_MAIN_THREAD));
}

lum_status stop(lum_engine *engine)
{
    for (const lum_entity plank : second_planks)
        require_dragged(
            static_cast<const lum_body *>(lum_entity_read(lum_engine_world(engine), plank, LUM_BODY))->spin.z);
    return LUM_OK;
}

double whole_tick()
{
    run_engine(
        { sizeof(lum_module), LUM_ABI_VERSION, "physics_joints", nullptr, start, stop },
        { "--fast", "--workers=" + std::to_string(thread_count() - 1), "--ticks=" + std::to_string(warm_up + ticks) });
    return static_cast<double>(last_tick - first_tick) / ticks / 1e6;
}

/* By islands it takes time by the square of the number of joints, so one step is enough to measure. */
double bare_step(bool splits_islands)
{
    btBoxShape plank({ plank_size.x / 2, plank_size.y / 2, plank_size.z / 2 });
    Bullet bullet(0);
    bullet.world.getSimulationIslandManager()->setSplitIslands(splits_islands);
    const auto add = [&](lum_vec3 place) { return &bullet.add(plank, 1, { place.x, place.y, place.z }); };
    for (int i = 0; i < pair_count; i++) {
        btRigidBody *first = add(place_of(i, 0)), *second = add(place_of(i, 1));
        const btVector3 anchor(0.5f, 0, 0), axis(0, 0, 1);
        first->setAngularVelocity(axis * first_spin);
        bullet.world.addConstraint(&bullet.hinges.emplace_back(*first, *second, anchor, -anchor, axis, axis), true);
    }
    const auto step = [&] { bullet.step(); };
    const double seconds = splits_islands ? seconds_each(1, 1, step) : seconds_each(warm_up, ticks, step);
    for (const btHingeConstraint &hinge : bullet.hinges)
        require_dragged(hinge.getRigidBodyB().getAngularVelocity().z());
    return seconds * 1e3;
}

const Workload workload("physics_joints", "ms", { "bullet", 0.1 },
                        {
                            { "lumina", whole_tick },
                            { "bullet", [] { return bare_step(true); }, "by islands" },
                            { "bullet", [] { return bare_step(false); }, "as one island" },
                        });

} // namespace
} // namespace bench
