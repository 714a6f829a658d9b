# shellcheck shell=bash
# For the tests that hold decoded pixels and samples against those of an independent decoder.
# shellcheck source=tests/support/run.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/run.sh"

# dump FILE...: writes what each decodes to, as RGBA bytes or floats, into NAME.raw here, or its failure into NAME.error.
dump() {
    [[ -f dump.so ]] || build_module dump <<'END'
static void write_file(const char *path, const char *ending, const void *bytes, size_t size)
{
    char name[512];
    snprintf(name, sizeof name, "%s.%s", strrchr(path, '/') ? strrchr(path, '/') + 1 : path, ending);
    FILE *file = fopen(name, "w");
    fwrite(bytes, 1, size, file);
    fclose(file);
}

static lum_status start(lum_engine *engine)
{
    const char *path;
    for (size_t i = 0; (path = lum_engine_argument(engine, i)); i++) {
        const lum_asset asset = lum_asset_load(engine, path);
        if (lum_asset_wait(engine, asset) != LUM_OK)
            write_file(path, "error", lum_error_message(), strlen(lum_error_message()));
        const lum_image_data *image = lum_asset_image(engine, asset);
        const lum_sound_data *sound = lum_asset_sound(engine, asset);
        if (image)
            write_file(path, "raw", image->pixels, (size_t)image->width * image->height * 4);
        if (sound)
            write_file(path, "raw", sound->samples, sound->frame_count * sound->channel_count * sizeof(float));
    }
    return LUM_OK;
}

LUM_MODULE(.name = "dump", .start = start);
END
    "${launcher[@]}" "$lumina_run" --headless --ticks 0 --log-level error ./dump.so "$@"
}

launcher=()

# require_close TYPE TOLERANCE FILE FILE: they hold as many numbers of od's TYPE, and no two differ by more.
require_close() {
    require_equal "$3 $(stat -c %s "$3")" "$3 $(stat -c %s "$4")"
    paste <(od -An -v -t"$1" -w"${1:1}" "$3") <(od -An -v -t"$1" -w"${1:1}" "$4") |
        LC_ALL=C awk -v most="$2" '($1 - $2) ^ 2 > most ^ 2 { print "number", NR, "is", $1, "not", $2; exit 1 }' ||
        fail "$3 is wrong"
}

# require_pixels FILE [TOLERANCE]: against ImageMagick, with no colour management.
require_pixels() {
    convert "$1" -auto-orient -set colorspace sRGB -depth 8 rgba:expected
    cmp -s "${1##*/}.raw" expected || require_close u1 "${2:-0}" "${1##*/}.raw" expected
}

# require_samples FILE [TOLERANCE]: against sox.
require_samples() {
    sox -V1 "$1" -t f32 expected
    require_close f4 "${2:-1e-7}" "${1##*/}.raw" expected
}
