#!/usr/bin/env bash
# Images and sounds in the forms that editors save, and the view example.
# shellcheck source=tests/asset/dump.sh
. "$(dirname "$0")/dump.sh"

paint() {
    convert -size 13x7 gradient:red-blue -fill yellow -draw 'rectangle 1,1 4,3' "$@"
}

tone() {
    sox -R -n -r 22050 -c 2 "$@" synth 0.1 sine 440 sine 660 vol 0.5
}

check_png_kinds() {
    paint -threshold 50% -type Bilevel one-bit.png
    paint -depth 16 PNG48:sixteen-bit.png
    paint -interlace PNG PNG24:interlaced.png
    paint -transparent yellow PNG24:colour-keyed.png
    paint -transparent yellow PNG8:palette.png
    grep -q tRNS colour-keyed.png
    dump ./*.png
    for file in one-bit interlaced colour-keyed palette; do
        require_pixels $file.png
    done
    require_pixels sixteen-bit.png 1
}

check_wav_kinds() {
    tone -b 24 extensible.wav
    tone -b 8 eight-bit.wav
    tone -e float float.wav
    tone -b 16 plain.wav
    { head -c 36 plain.wav && printf 'note\3\0\0\0odd\0' && tail -c +37 plain.wav; } >odd-chunk.wav
    { head -c 40 plain.wav && printf '\377\377\377\377' && tail -c +45 plain.wav; } >piped.wav
    { head -c 40 plain.wav && printf '\0\0\0\0' && tail -c +45 plain.wav; } >unfinished.wav
    dump ./*.wav
    for file in extensible eight-bit float plain; do
        require_samples $file.wav
    done
    cmp odd-chunk.wav.raw plain.wav.raw
    cmp piped.wav.raw plain.wav.raw
    cmp unfinished.wav.raw plain.wav.raw
}

test_unusual_png_and_wav_files_give_the_right_pixels_and_samples() {
    needs_drivers png sndfile
    needs convert sox
    check_png_kinds
    check_wav_kinds
}

test_they_do_without_io_uring_too() {
    needs_drivers png sndfile
    needs convert sox
    launcher=("$top_builddir/tests/no-io-uring")
    check_png_kinds
    check_wav_kinds
}

test_jpeg_files_give_the_right_pixels() {
    needs_drivers jpeg
    needs convert
    paint plain.jpg
    paint -interlace JPEG progressive.jpg
    paint -colorspace Gray grey.jpg
    paint -colorspace CMYK print.jpg
    # An Exif block says how the camera was held: the picture may be turned, mirrored or both.
    for way in {2..8}; do
        { head -c 2 plain.jpg && printf '\377\341\0\42Exif\0\0MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0%b' "\\x0$way" &&
            printf '\0\0\0\0\0\0' && tail -c +3 plain.jpg; } >"held-$way.jpg"
    done
    dump ./*.jpg
    for file in plain progressive grey held-{2..8}; do
        require_pixels "$file.jpg" 2
    done
    convert print.jpg -colorspace sRGB -depth 8 rgba:expected
    require_close u1 2 print.jpg.raw expected
}

test_jpeg_with_a_bad_arithmetic_code_is_refused() {
    needs_drivers jpeg
    needs convert
    paint huffman.jpg
    scan=$(grep -obUaP '\xff\xda' huffman.jpg | cut -d : -f 1)
    { head -c $((scan + 14)) huffman.jpg | sed 's/\xff\xc0\x00\x11\x08/\xff\xc9\x00\x11\x08/' &&
        printf '\377\0%.0s' {1..64} && printf '\377\331'; } >bad.jpg
    dump bad.jpg
    require_contains bad.jpg.error 'arithmetic'
}

test_compressed_sounds_give_the_right_samples() {
    needs_drivers sndfile
    needs sox opusenc lame
    tone -b 16 plain.wav
    tone -b 16 a.flac
    tone a.ogg
    sox -R plain.wav -r 48000 48k.wav
    opusenc --quiet --bitrate 256 48k.wav a.opus
    lame --quiet -b 160 --tt title --add-id3v2 plain.wav a.mp3
    dump a.* plain.wav 48k.wav
    require_samples a.flac
    require_samples a.ogg 1e-4
    require_close f4 0.1 a.opus.raw 48k.wav.raw
    require_close f4 0.1 a.mp3.raw plain.wav.raw
}

test_surround_channels_come_in_the_order_of_wav() {
    needs_drivers sndfile
    needs sox opusenc
    sox -R -n -r 48000 -c 6 -b 16 six.wav synth 0.1 sine 200 sine 300 sine 400 sine 50 sine 500 sine 600 fade h 0.02 -0 vol 0.5
    opusenc --quiet --bitrate 1024 six.wav six.opus
    dump six.wav six.opus
    require_close f4 0.2 six.opus.raw six.wav.raw
}

test_mp3_that_does_not_give_its_length_is_counted_or_refused() {
    needs_drivers sndfile
    needs sox lame
    sox -R -n -r 44100 -c 1 -b 16 noise.wav synth 0.1 whitenoise vol 0.5 pad 0 2
    lame --quiet -t -b 64 noise.wav steady.mp3
    lame --quiet -b 64 noise.wav labelled.mp3
    lame --quiet -t -V 0 noise.wav varying.mp3
    dump ./*.mp3
    # What the encoder adds at each end stays, as nothing says how much that is.
    extra=$((($(stat -c %s steady.mp3.raw) - $(stat -c %s labelled.mp3.raw)) / 4))
    ((extra > 0 && extra < 3 * 1152))
    require_contains varying.mp3.error 'has a varying bit rate and does not give its length'
}

test_damaged_png_is_refused_with_the_cause() {
    needs_drivers png
    needs convert
    paint whole.png
    LC_ALL=C sed 's/\r$//' whole.png >unix.png
    { head -c 19 whole.png && printf '\14' && tail -c +21 whole.png; } >flipped.png
    dump unix.png flipped.png
    require_contains unix.png.error 'its line endings were converted'
    require_contains flipped.png.error 'the PNG file is damaged: IHDR: CRC error'
}

test_truncated_file_is_refused() {
    needs_drivers png jpeg sndfile
    needs convert sox
    paint whole.png
    paint whole.jpg
    sox -R -n whole.wav synth 1 whitenoise
    sox -R whole.wav whole.flac
    sox -R whole.wav whole.ogg
    for file in whole.*; do
        head -c $(($(stat -c %s "$file") * 9 / 10)) "$file" >"cut.${file#*.}"
    done
    dump cut.*
    for kind in png jpg wav flac ogg; do
        require_contains cut.$kind.error "cannot load \"cut.$kind\""
        require_contains cut.$kind.error truncated
    done
}

test_image_past_the_limit_is_refused_by_its_header() {
    needs_drivers jpeg
    needs convert
    paint small.jpg
    LC_ALL=C sed 's/\(\xff\xc0\x00\x11\x08\)\x00\x07\x00\x0d/\1\x30\x00\x30\x00/' small.jpg >vast.jpg
    dump vast.jpg
    require_contains vast.jpg.error 'the image is 12288 x 12288, past the limit'
}

test_view_prints_one_line_however_few_the_ticks() {
    needs_drivers png sndfile model
    needs convert sox
    paint 'png:my picture.JPG'
    tone -b 16 tone.wav
    printf 'v .0 .0 .0\nv 1 0 0\nv .5 1 0\nv 0 1 -.5\nf 1 2 3 4\n' >quad.obj
    require_equal "$(lumina --ticks 0 view 'my picture.JPG')" 'image 13 x 7'
    require_equal "$(lumina --ticks 1 view "$PWD/tone.wav")" 'sound 22050 Hz, 2 channels, 2205 frames'
    require_equal "$(lumina --ticks 1 --workers 0 view quad.obj)" 'model 2 triangles, 0 animations'
    require_status 1 lumina --ticks 1 view lost.png
    require_contains stderr "$PWD/lost.png"
    require_status 2 lumina view
}

test_default_roots_are_the_folder_of_the_module_and_then_the_current_one() {
    needs_drivers png
    needs convert
    dump none
    mkdir game
    mv dump.so game
    convert xc:red game/both.png
    convert xc:blue both.png
    convert xc:lime here.png
    lumina --ticks 0 game/dump.so both.png here.png
    require_equal "$(od -An -tx1 both.png.raw here.png.raw)" ' ff 00 00 ff 00 ff 00 ff'
}

run_tests
