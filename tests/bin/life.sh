#!/usr/bin/env bash
# The life example, and the patterns that it reads.
# shellcheck disable=SC2016 # a dollar sign ends a row of cells
# shellcheck source=tests/support/run.sh
. "$(dirname "$0")/../support/run.sh"

patterns=$top_srcdir/contrib/examples/life

# after TICKS TEXT: the last line for a pattern, given as printf's %b takes it.
after() {
    printf '%b' "$2" >'my pattern.RLE'
    lumina --workers 0 --fast --ticks "$1" life 'my pattern.RLE'
}

# require_refusal TEXT CAUSE
require_refusal() {
    require_status 1 after 0 "$1"
    require_contains stderr "\"my pattern.RLE\": $2"
    require_equal "$(<stdout)" ''
}

test_r_pentomino_settles_with_116_cells() {
    for workers in 0 1 8; do
        require_equal "$(lumina --workers "$workers" --fast --ticks 1103 life "$patterns/r-pentomino.rle")" \
            'generation 1103 population 116'
    done
}

test_without_io_uring_the_log_has_one_line() {
    require_status 0 "$top_builddir/tests/no-io-uring" "$lumina_run" --headless --fast --ticks 3 life "$patterns/acorn.rle"
    require_equal "$(<stdout)" 'generation 3 population 11'
    require_equal "$(grep -vc "ASan doesn't fully support makecontext" stderr)" 1
    require_contains stderr io_uring
}

test_edges_of_the_board_meet() {
    # Blinkers across the board's own edge, and across the pattern's.
    require_equal "$(after 3 '2047b3o!')" 'generation 3 population 3'
    require_equal "$(after 3 '2047$o$o$o!')" 'generation 3 population 3'
    require_equal "$(after 3 '2o4093bo!')" 'generation 3 population 3'
    require_equal "$(after 1 '4096o!')" 'generation 1 population 12288'
}

test_pattern_is_read_as_programs_and_people_write_it() {
    local spellings=(
        '\xef\xbb\xbf#N Acorn\r\n#O Caf\xe9\r\nx = 7, y = 3, rule = B3/S23\r\nbo5b$3bo3b$2o2b3o!\r\n'
        'x=7,y=3\rbo$3bo$\r2o2b3o!'
        '#CXRLE Pos=-3,-1\nx = 0, y = 0, rule = b3/s23:T4096,4096\nbo$3bo$2o2b3o!\nand then some words'
        '\n\n  X = 7, Y = 3, RULE = 23/3\n\nBO $ 3BO\t$ 2\nO2B3O !'
        '#r 23/3\nx = 7, y = 3, rule = LifeHistory\n.A$2B.C$2A2D3E!'
        '\xc2\xa0bo$3bo$oobbooo!'
        '1\n0$1\n0bbo$13bo$10b2o2b3o!'
    )
    for text in "${spellings[@]}"; do
        require_equal "$(after 20 "$text")" 'generation 20 population 32'
    done
    for encoding in UTF-16 UTF-16BE; do
        { [[ $encoding == UTF-16 ]] || printf '\xfe\xff'; } >wide.rle
        iconv -t "$encoding" "$patterns/acorn.rle" >>wide.rle
        require_equal "$(lumina --fast --ticks 20 life wide.rle)" 'generation 20 population 32'
    done
    require_equal "$(after 1 'x = 0, y = 0\n!')" 'generation 1 population 0'
}

test_bad_pattern_is_refused_with_its_line_and_cause() {
    require_refusal '' 'it holds no pattern'
    require_refusal '!Name: Glider\n.O.\n' 'it holds no pattern'
    require_refusal '#Life 1.06\n0 0\n' 'it is in the Life 1.06 format'
    require_refusal '#C a\nx = 3, y = 1, rule = B36/S23\n3o!' 'line 2: the rule is "b36/s23"'
    require_refusal '#r 23/36\n3o!' 'line 1: the rule is "23/36"'
    require_refusal 'x = 3, y = 1, rule = B3/S23:P30,20\n3o!' 'line 1: the grid is "p30,20"'
    require_refusal 'x = 3, y = 1\r\n\r\n2o%!' 'line 3: "%!" is not a run of cells'
    require_refusal 'x = 3, y = 3\nb2o$2' 'line 2: the pattern does not end with "!"'
    for text in '4097o!' '4096bo!' '4096$o!' '18446744073709551617o!'; do
        require_refusal "$text" 'line 1: the pattern is larger than 4096 by 4096'
    done
    require_status 1 lumina life absent.rle
    require_contains stderr '"absent.rle": No such file'
}

run_tests
