#!/usr/bin/env bash
# --audio-out, judged by sox.
# shellcheck source=tests/audio/server.sh
. "$(dirname "$0")/server.sh"

# render TICKS FILE [OPTION...]
render() {
    lumina --fast --ticks "$1" --audio-out out.wav "${@:3}" view "$2" >/dev/null
}

test_file_is_48_khz_stereo_float_and_as_long_as_the_ticks() {
    make_tone 'a tone.wav' 1 -r 22050 -b 16
    render 7 'a tone.wav' --tick-rate 13
    require_equal "$(for what in r c b e s; do soxi -$what out.wav 2>&1; done | xargs)" \
        '48000 2 32 Floating Point PCM 25846'
    require_near "$(measure 'Rough frequency' out.wav)" 440 2
    require_near "$(measure 'RMS amplitude' out.wav)" 0.35355 0.001
    render 0 'a tone.wav'
    require_equal "$(soxi -s out.wav)" 0
}

test_each_sample_sound_is_played_whole_at_its_own_level() {
    needs_drivers sndfile
    [[ -d ${LUMINA_SAMPLES:-} ]] || skip 'LUMINA_SAMPLES names no folder of sample files'
    needs sox
    local files=("$LUMINA_SAMPLES"/platformer/sounds/*)
    ((${#files[@]} > 4))
    for file in "${files[@]}"; do
        render $(($(soxi -D "$file" | cut -d . -f 1) * 60 + 60)) "$file"
        sox -V1 "$file" -r 48000 -e float expected.wav
        level=$(measure 'RMS amplitude' expected.wav)
        require_near "$(measure 'RMS amplitude' out.wav trim 0 "$(soxi -D "$file")")" "$level" "$(awk "BEGIN { print $level / 50 }")"
    done
}

test_long_file_of_each_format_streams_as_sox_decodes_it() {
    needs lame
    make_tone long.wav 22 -r 48000 -c 2 -b 16
    sox long.wav long.flac
    sox long.wav long.ogg
    lame --quiet -q 9 long.wav long.mp3
    for format in wav flac ogg mp3; do
        render 23 long.$format --tick-rate 1
        sox -V1 -m -v 1 out.wav -v -1 long.wav difference.wav
        case $format in
        wav | flac) require_near "$(measure 'Maximum amplitude' difference.wav)" 0 0 ;;
        *) require_near "$(measure 'RMS amplitude' difference.wav)" 0 0.02 ;;
        esac
    done
    truncate -s -2000 long.flac
    require_status 1 render 1 long.flac
    require_contains stderr 'truncated'
}

# Five hours, of which the file system keeps only the header.
test_file_of_gigabytes_plays_in_bounded_memory() {
    make_tone huge.wav 1 -r 48000 -c 2 -b 16
    printf '\x24\x00\x00\xd0' | dd of=huge.wav bs=1 seek=4 conv=notrunc status=none
    printf '\x00\x00\x00\xd0' | dd of=huge.wav bs=1 seek=40 conv=notrunc status=none
    truncate -s $((0xd0000000 + 44)) huge.wav
    require_equal "$(lumina --fast --ticks 60 --audio-out out.wav view huge.wav)" \
        'sound 48000 Hz, 2 channels, 872415232 frames'
    require_near "$(measure 'RMS amplitude' out.wav)" 0.35355 0.001
}

test_voices_from_parallel_systems_give_the_same_bytes_in_every_run() {
    make_tone beep.ogg 0.3 -r 22050
    build_module swarm <<'END'
static lum_status buzz(lum_batch *batch)
{
    lum_transform *places = lum_batch_write(batch, LUM_TRANSFORM);
    for (size_t i = 0; i < batch->count; i++) {
        lum_random random = lum_batch_random(batch, batch->entities[i]);
        const uint64_t bits = lum_random_bits(&random);
        places[i].position.x += (float)(bits & 255) / 255 - 0.5f;
        if ((bits >> 8) % 16)
            continue;
        const lum_entity voice = lum_sound_play(
            batch->engine, LUM_PLAY(.sound = lum_asset_load(batch->engine, "beep.ogg"), .emitter = batch->entities[i]));
        if (lum_voice_set_pitch(batch->engine, voice, 0.5f + (float)(bits >> 56) / 255) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

static lum_status declare(lum_engine *engine)
{
    return lum_system_add(lum_engine_world(engine),
                          LUM_SYSTEM(.name = "buzz", .run = buzz, .batch_size = 16, .writes = { LUM_TRANSFORM }));
}

static lum_status start(lum_engine *engine)
{
    return lum_entity_create_many(lum_engine_world(engine), &(lum_part){ LUM_TRANSFORM, NULL }, 1, NULL, 400);
}

LUM_MODULE(.name = "swarm", .declare = declare, .start = start);
END
    lumina --ticks 30 --workers 0 --hash --audio-out expected.wav ./swarm.so >expected
    require_near "$(measure 'Maximum amplitude' expected.wav)" 0.9 0.1
    for options in '--workers 1' '--workers 8' '--workers 2 --chaos 3'; do
        # shellcheck disable=SC2086
        lumina --fast --ticks 30 $options --hash --audio-out out.wav ./swarm.so | cmp - expected
        cmp out.wav expected.wav
    done
    lumina --fast --ticks 15 --save half.sav ./swarm.so
    lumina --fast --ticks 15 --load half.sav --hash ./swarm.so | cmp - expected
}

test_file_that_cannot_be_written_fails_the_run() {
    make_tone tone.wav 1 -r 8000
    for ticks in 1 100; do
        require_status 1 lumina --fast --ticks $ticks --audio-out /dev/full view tone.wav
        require_equal "$(grep -c 'cannot write the sound to "/dev/full": No space' stderr)" 1
    done
    require_status 1 lumina --audio-out nowhere/out.wav view tone.wav
    require_contains stderr 'cannot write the sound to "nowhere/out.wav": No such file'

    echo precious >out.wav
    require_status 1 render 1 missing.wav
    require_equal "$(<out.wav)" precious
}

run_tests
