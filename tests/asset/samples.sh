#!/usr/bin/env bash
# Files that others have made, from the folder that LUMINA_SAMPLES names: PngSuite in png/, the test files of the hound
# library in wav/, and Kenney's Starter Kit 3D Platformer in platformer/.
# shellcheck source=tests/asset/dump.sh
. "$(dirname "$0")/dump.sh"

needs_samples() {
    [[ -d ${LUMINA_SAMPLES:-} ]] || skip 'LUMINA_SAMPLES names no folder of sample files'
}

# ImageMagick decodes with libpng too, so the judge here is stb_image.
test_png_suite_gives_the_pixels_of_an_independent_decoder() {
    needs_drivers png
    needs_samples
    cc -O1 -x c - -o judge -lstb <<'END' || skip 'stb_image is not installed'
#include <stb/stb_image.h>

int main(int count, char **words)
{
    int width, height, channels;
    const stbi_us *samples = count == 2 ? stbi_load_16(words[1], &width, &height, &channels, 4) : NULL;
    for (int i = 0; samples && i < width * height * 4; i++)
        putchar((samples[i] + 128) / 257);
    return !samples;
}
END
    local files=("$LUMINA_SAMPLES"/png/*.png)
    ((${#files[@]} > 150))
    dump "${files[@]}"
    for file in "${files[@]}"; do
        ./judge "$file" | cmp - "${file##*/}.raw"
    done
}

# require_numbers FILE FULL_SCALE NUMBER...: for what sox refuses or clips, the numbers in the file's data chunk.
require_numbers() {
    od -An -v -tf4 -w4 "${1##*/}.raw" | paste - <(printf '%s\n' "${@:3}") |
        LC_ALL=C awk -v scale="$2" 'NF != 2 || ($1 - $2 / scale) ^ 2 > 1e-14 { exit 1 }' || fail "$1 is wrong"
}

test_each_wav_header_gives_the_right_samples() {
    needs_drivers sndfile
    needs_samples
    needs sox
    dump "$LUMINA_SAMPLES"/wav/*.wav
    for file in "$LUMINA_SAMPLES"/wav/*.wav; do
        case $file in
        *nonstandard-01.wav) require_numbers "$file" 1 0 0 ;;
        *nonstandard-02.wav) require_numbers "$file" $((1 << 31)) 19 -229373 33587161 -2147483497 ;;
        *24bit-4byte*) require_numbers "$file" $((1 << 23)) -96 23052 8388607 -8360672 ;;
        *ieeefloat*) require_numbers "$file" 1 2 3 -16411 1019 ;;
        *) require_samples "$file" ;;
        esac
    done
}

test_whole_platformer_kit_loads_with_no_warning() {
    needs_drivers png sndfile model
    needs_samples
    local count=0
    while IFS= read -r -d '' file; do
        require_status 0 lumina --ticks 1 --log-level warning view "$file"
        require_equal "$(<stderr)" ''
        grep -Eq '^(image [1-9]|sound [1-9]|model [1-9])' stdout
        count=$((count + 1))
    done < <(find "$LUMINA_SAMPLES/platformer" -type f -print0)
    require_equal $count 25
    require_equal "$(lumina --ticks 1 view "$LUMINA_SAMPLES/platformer/models/character.glb")" \
        'model 550 triangles, 4 animations'
}

run_tests
