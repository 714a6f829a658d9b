#!/bin/sh
# embed.sh COMPILER: prints the shaders of this folder as C arrays, such as mesh_vert_spirv and mesh_vert_glsl.
# With an empty COMPILER, each has one word of SPIR-V.
set -eu
compiler=$1
folder=$(dirname "$0")
words=$(mktemp)
trap 'rm -f "$words"' EXIT

for path in "$folder"/*.vert "$folder"/*.frag; do
    name=$(basename "$path" | tr . _)
    [ "$name" != effect_frag ] || continue
    echo 0 >"$words"
    [ -z "$compiler" ] || "$compiler" --quiet -V -g0 --target-env vulkan1.2 -x -o "$words" "$path" >&2
    echo "static const uint32_t ${name}_spirv[] = {"
    cat "$words"
    echo '};'
done

# These are for a game's shaders to be appended to. Only the files that are named here have includes.
for file in mesh.vert mesh.frag shadow.frag sprite.frag effect.frag; do
    echo "static const char $(echo "$file" | tr . _)_glsl[] ="
    awk -F '"' -v folder="$folder" '
        function add(line) {
            sub(/ *\/\/.*/, "", line)
            sub(/^ +/, "", line)
            if (line != "" && line !~ /^#(version|extension)/)
                print "    \"" line "\\n\""
        }
        /^#include/ { while ((getline line < (folder "/" $2)) > 0) add(line); next }
        { add($0) }' "$folder/$file"
    echo ';'
done
