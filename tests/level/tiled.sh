#!/usr/bin/env bash
# Compares what `view` shows of a map with what Tiled's own tmxrasterizer draws, and plays a map.
# The samples are Tiled's examples, in tiled/ of the folder that LUMINA_SAMPLES names.
# shellcheck source=tests/render/display.sh
. "$(dirname "$0")/../render/display.sh"

export QT_QPA_PLATFORM=offscreen XDG_CONFIG_HOME=$PWD/config

needs_tiled() {
    needs_drivers tiled png vulkan
    needs tiled tmxrasterizer convert
}

# require_same_picture MAP [MOST]: no more than MOST pixels differ by more than rounding.
# tmxrasterizer outlines the objects that are no tiles, and its version 1.8 reads no template, so its copy has neither.
require_same_picture() {
    local background size count
    tiled --export-map tmx --detach-templates "$1" "$1.tmx"
    sed -Ei '/<object .*gid=/b; /<object .*\/>/d; /<object /,/<\/object>/d' "$1.tmx"
    background=$(sed -n 's/.*backgroundcolor="\(#......\)".*/\1/p' "$1.tmx")
    tmxrasterizer --no-smoothing "$1.tmx" drawn.png
    convert drawn.png -background "${background:-#808080}" -flatten expected.ppm
    size=$(identify -format %wx%h expected.ppm)
    lumina --fast --validate --ticks 1 --size "$size" --screenshot shown.png --log-level error view "$1"
    count=$(compare -metric AE -fuzz 2% expected.ppm shown.png null: 2>&1) || true
    ((${count%% *} <= ${2-0})) || fail "$1: $count pixels differ"
}

# The sheet has six tiles of 16 x 16, no two alike however they are turned, and magenta is transparent.
make_art() {
    convert -size 56x38 -seed 1 plasma:fractal -fill magenta +antialias -draw 'polygon 2,2 55,2 2,9' \
        -draw 'rectangle 0,28 55,30' -depth 8 PNG24:sheet.png
    convert -size 12x22 -seed 2 plasma:fractal -depth 8 PNG24:post.png
    cat >sheet.tsx <<'END'
<tileset name="sheet" tilewidth="16" tileheight="16" margin="2" spacing="2"><tileoffset x="1" y="2"/>
<image source="sheet.png" trans="ff00ff"/><tile id="5"><animation><frame tileid="1" duration="9000"/></animation></tile>
</tileset>
END
    cat >post.tx <<'END'
<template><tileset firstgid="1" source="sheet.tsx"/><object gid="2147483651" width="32" height="16"/></template>
END
}

# write_map FILE ATTRIBUTES LAYERS
write_map() {
    cat >"$1" <<END
<map version="1.8" width="6" height="5" $2><tileset firstgid="1" source="sheet.tsx"/>
<tileset firstgid="7" name="posts" tilewidth="12" tileheight="22" columns="0" objectalignment="center">
<tile id="2"><image source="post.png"/></tile></tileset>$3</map>
END
}

# cells COUNT FLAGS: tiles in every combination of the flags in that mask, and some empty cells.
cells() {
    local i tiles=(1 2 0 3 9 4 5) all=()
    for ((i = 0; i < $1; i++)); do
        all+=($((tiles[i % 7] ? tiles[i % 7] | (i << 29 & $2) : 0)))
    done
    (IFS=, && echo "${all[*]}")
}

layer() {
    echo "<layer width=\"6\" height=\"5\"><data encoding=\"csv\">$(cells 30 "$1")</data></layer>"
}

test_map_of_each_orientation_looks_as_in_tiled() {
    needs_tiled
    make_art
    local objects='<objectgroup><object id="1" template="post.tx" x="30" y="30"/><object id="2" gid="9" x="34" y="30"/>
        </objectgroup>'
    local flags attributes
    while read -r flags attributes; do
        write_map map.tmx "$attributes" "$(layer "$flags")$objects"
        require_same_picture map.tmx
    done <<'END'
0xe0000000 orientation="orthogonal" tilewidth="14" tileheight="12" renderorder="left-up"
0xe0000000 orientation="isometric" tilewidth="20" tileheight="10"
0xe0000000 orientation="staggered" tilewidth="21" tileheight="11" staggeraxis="y" staggerindex="even"
0xc0000000 orientation="hexagonal" tilewidth="16" tileheight="14" hexsidelength="8" staggeraxis="x" staggerindex="odd"
END
}

test_groups_images_and_tile_objects_look_as_in_tiled_and_so_does_its_json() {
    needs_tiled
    make_art
    write_map map.tmx 'orientation="orthogonal" tilewidth="16" tileheight="16"' '
        <imagelayer><image source="post.png"/></imagelayer>
        <group tintcolor="#ffff00"><imagelayer><image source="sheet.png" trans="ff00ff"/></imagelayer></group>
        <group visible="0">'"$(layer 0)"'</group>
        <objectgroup draworder="index"><object id="7" gid="1" x="40" y="70" width="32" height="32"/>
        <object id="2" gid="9" x="50" y="50" rotation="90"/><object id="3" gid="1073741826" x="44" y="60"/>
        <object id="4" gid="6" x="8" y="76" width="16" height="32"/><object id="5" gid="3" x="70" y="20" visible="0"/>
        </objectgroup>'
    require_same_picture map.tmx
    tiled --export-map json map.tmx map.json
    require_same_picture map.json
}

test_infinite_map_looks_as_in_tiled() {
    needs_tiled
    make_art
    local chunk
    chunk="y=\"-16\" width=\"16\" height=\"16\">$(cells 256 0)</chunk>"
    write_map map.tmx 'infinite="1" orientation="staggered" tilewidth="16" tileheight="8" staggeraxis="x"' \
        "<layer><data encoding=\"csv\"><chunk x=\"-16\" $chunk<chunk x=\"16\" $chunk</data></layer>"
    require_same_picture map.tmx
}

copy_samples() {
    needs_tiled
    [[ -d ${LUMINA_SAMPLES:-} ]] || skip 'LUMINA_SAMPLES names no folder of sample files'
    cp -r --no-preserve=mode "$LUMINA_SAMPLES"/tiled/* .
}

test_samples_of_tile_layers_look_as_in_tiled() {
    copy_samples
    require_same_picture hexagonal-mini.tmx
    require_same_picture perspective_walls.tmx
    require_same_picture orthogonal-outside.tmx
}

# The few pixels are on the edges of a turned mountain.
test_samples_of_translucent_objects_look_as_in_tiled() {
    copy_samples
    cd sticker-knight/map
    require_same_picture sandbox.tmx 200
    require_same_picture sandbox2.tmx
}

test_ball_rolls_down_a_polyline_onto_solid_tiles_and_every_tick_rolls_back_exactly() {
    needs_drivers tiled bullet
    local collider='<property name="collider" value="true"/>'
    cat >map.tmx <<END
<map width="4" height="3" tilewidth="16" tileheight="16"><tileset firstgid="1" tilewidth="16" tileheight="16">
<image source="absent.png" width="16" height="16"/><tile id="0"><objectgroup><object/></objectgroup></tile></tileset>
<layer width="4" height="3"><properties>$collider</properties>
<data encoding="csv">0,0,0,1, 0,0,0,1, 1,1,1,1</data></layer>
<objectgroup><object><properties>$collider</properties><polyline points="0,16 32,32"/></object>
<object name="ball" x="4" width="8" height="8"><ellipse/><properties>$collider<property name="body" value="dynamic"/>
<property name="body.flags" value="lock_z,lock_turn_x,lock_turn_y"/></properties></object></objectgroup></map>
END
    build_module game <<'END'
static lum_status start(lum_engine *engine)
{
    const lum_transform root = { .rotation = LUM_QUAT_IDENTITY, .scale = { 0.0625f, 0.0625f, 0.0625f } };
    return lum_scene_spawn(engine, lum_asset_load(engine, "map.tmx"), &root).id ? LUM_OK : lum_error_status();
}
static lum_status stop(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const lum_transform *ball = lum_entity_read(world, lum_entity_find(world, "ball"), LUM_TRANSFORM);
    const lum_vec3 center = ball ? lum_transform_point(ball, lum_vec3_make(4, -4, 0)) : lum_vec3_make(0, 0, 0);
    printf("ball at %.0f %.2f\n", center.x, center.y);
    return LUM_OK;
}
LUM_MODULE(.name = "game", .start = start, .stop = stop);
END
    require_status 0 lumina --check-rollback --ticks 150 ./game.so
    require_contains stdout 'rollback is exact: 150 ticks'
    require_contains stdout 'ball at 3 -1.75'
    lumina --fast --ticks 150 --record game.replay ./game.so >recorded
    require_status 0 lumina --fast --replay game.replay ./game.so
    require_contains stdout "$(<recorded)"
}

run_tests
