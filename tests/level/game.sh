#!/usr/bin/env bash
# A level whose colliders, door and walker all come from properties, played by a module that knows only the door.
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

# block NAME X Y Z WIDTH HEIGHT DEPTH PROPERTIES: a node with a cube that is scaled to that size, about that centre.
block() {
    printf '{"name":"%s","mesh":0,"translation":[%s,%s,%s],"scale":[%s,%s,%s],"extras":{%s}}' "$@"
}

# write_level [PROPERTIES OF THE DOOR]: a wall parts a floor, and has a door that a plate in a far corner opens.
write_level() {
    local p='\0\0\0\77' n='\0\0\0\277'
    printf '%b' "$n$n$n$p$n$n$p$n$p$n$n$p$n$p$n$p$p$n$p$p$p$n$p$p" >cube.bin
    printf '\%03o' 0 1 2 0 2 3 7 6 5 7 5 4 0 4 5 0 5 1 1 5 6 1 6 2 2 6 7 2 7 3 3 7 4 3 4 0 | xargs -0 printf >>cube.bin
    cat >level.gltf <<END
{"asset":{"version":"2.0"},"scenes":[{"nodes":[0,4,5,6,7,8]}],"nodes":[{"name":"room","children":[1,2,3]},
$(block floor 0 -0.5 0 10 1 10 '"collider":"mesh"'),
$(block wall 0 1 -1 0.4 2 8 '"collider":"box"'),
$(block door 0 1 4 0.4 2 2 "\"collider\":\"hull\",\"door\":{\"plate\":{\"name\":\"plate\",\"type\":\"Object\"}${1-}}"),
{"name":"plate","translation":[-3,0,-3],"scale":[0.5,0.5,0.5],"extras":{"collider.flags":"trigger","route":"goal"}},
{"name":"goal","translation":[3,0,-3]},
$(block crate 3 3 3 0.5 0.5 0.5 '"collider":"box","body":"dynamic"'),
{"name":"walker","translation":[-3,0.9,3],"extras":{"character":true,"nav_agent":{"target":"plate","speed":6},
 "collider.shape":{"kind":"capsule","radius":0.25,"height":1.7}}},
{"name":"ways","extras":{"nav_mesh.cell_size":0.2}}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1}]}],"buffers":[{"uri":"cube.bin","byteLength":132}],
"bufferViews":[{"buffer":0,"byteLength":132}],"accessors":[{"bufferView":0,"count":8,"componentType":5126,"type":"VEC3"},
{"bufferView":0,"byteOffset":96,"count":36,"componentType":5121,"type":"SCALAR"}]}
END
}

# build_game [FLAG...]
build_game() {
    needs_drivers bullet recast model
    build_module game "$@" <<'END'
typedef struct {
    lum_entity plate;
#ifdef CREAKS
    int creaks;
#endif
} door;
typedef struct { lum_entity next; } route;
static lum_component DOOR, ROUTE;
static lum_status open_doors(lum_batch *batch)
{
    size_t count;
    const door *doors = lum_batch_read(batch, DOOR);
    const lum_contact *steps = lum_batch_events(batch, LUM_TRIGGER_ENTERED, &count);
#ifdef CREAKS
    LUM_LOG_INFO("game", "%d creaks", doors->creaks);
#endif
    for (size_t i = 0; i < count * batch->count; i++) {
        const lum_contact *step = &steps[i % count];
        if (doors[i / count].plate.id != step->a.id)
            continue;
        const route *way = lum_entity_read(batch->world, step->a, ROUTE);
        ((lum_nav_agent *)lum_entity_write(batch->world, step->b, LUM_NAV_AGENT))->target = way->next;
        lum_entity_destroy(batch->world, batch->entities[i / count]);
    }
    return LUM_OK;
}
static lum_status stop(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const lum_transform *walker = lum_entity_read(world, lum_entity_find(world, "walker"), LUM_TRANSFORM);
    const lum_transform *crate = lum_entity_read(world, lum_entity_find(world, "crate"), LUM_TRANSFORM);
    if (walker && crate)
        printf("walker at %.0f %.0f facing %s, crate at %.2f\n", walker->position.x, walker->position.z,
               lum_quat_rotate(walker->rotation, lum_vec3_make(0, 0, 1)).z < 0 ? "-Z" : "+Z", crate->position.y);
    return LUM_OK;
}
static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
#ifdef CREAKS
    DOOR = LUM_COMPONENT(world, door, LUM_FIELD(door, plate), LUM_FIELD(door, creaks));
#else
    DOOR = LUM_COMPONENT(world, door, LUM_FIELD(door, plate));
#endif
    ROUTE = LUM_COMPONENT(world, route, LUM_FIELD(route, next));
    return lum_system_add(world, LUM_SYSTEM(.name = "open doors", .run = open_doors, .flags = LUM_SYSTEM_MAIN_THREAD,
                                            .reads = { DOOR, LUM_TRIGGER_ENTERED }));
}
static lum_status start(lum_engine *engine)
{
    return lum_scene_spawn(engine, lum_asset_load(engine, "level.gltf"), NULL).id ? LUM_OK : lum_error_status();
}
LUM_MODULE(.name = "game", .declare = declare, .start = start, .stop = stop);
END
}

test_agent_walks_a_level_through_a_door_that_it_opens_and_every_tick_rolls_back_exactly() {
    build_game
    write_level
    require_status 0 lumina --check-rollback --ticks 300 ./game.so
    require_contains stdout 'rollback is exact: 300 ticks'
    require_contains stdout 'walker at 3 -3 facing -Z, crate at 0.25'
    require_equal "$(sed '/ info /d' stderr)" ''
}

test_level_goes_alike_with_any_workers_in_a_replay_and_from_a_save() {
    build_game
    write_level
    lumina --fast --workers 0 --ticks 120 --hash --record game.replay ./game.so >whole
    require_equal "$(lumina --fast --workers 3 --ticks 120 --hash ./game.so)" "$(<whole)"
    require_equal "$(lumina --fast --hash --replay game.replay ./game.so)" "$(<whole)"
    for ticks in 0 30; do
        lumina --fast --ticks $ticks --save game.sav ./game.so >/dev/null
        require_equal "$(lumina --fast --ticks $((120 - ticks)) --hash --load game.sav ./game.so)" "$(<whole)"
    done
}

test_property_that_was_skipped_is_applied_once_a_reload_brings_its_field() {
    build_game -DCREAKS
    mv game.so later.so
    build_game
    write_level ',"creaks":7'
    sed -i 's/"speed":6/"speed":0/' level.gltf
    "$lumina_run" --headless --watch ./game.so >stdout 2>stderr &
    await grep -q 'door has no field "creaks"' stderr
    mv later.so game.so
    await grep -q '7 creaks' stderr
    kill $! && wait $!
}

test_view_spawns_a_level_and_names_what_it_does_not_know() {
    needs_drivers bullet recast model
    write_level
    require_status 0 lumina --fast --ticks 2 view level.gltf --level
    require_contains stderr 'node "door" of "level.gltf": "door" is skipped: there is no component "door"'
}

run_tests
