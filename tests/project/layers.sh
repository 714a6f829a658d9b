#!/usr/bin/env bash
# A folder of lib/ includes only the layers before it, and programs include only public headers.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

# check_layers TREE
check_layers() (
    cd "$1" || exit
    shopt -s globstar nullglob
    awk -f "$top_srcdir/tests/project/layers.awk" lib/Makefile.inc lib/*/**/Makefile.inc \
        {lib,bin,contrib/examples}/**/*.{c,cpp,h,S}
)

# require_refusal FILE LINE MESSAGE: a small sound tree is refused once FILE holds LINE.
require_refusal() {
    mkdir -p tree/lib/{low,high,include/lumina}
    echo 'LAYERS = low high' >tree/lib/Makefile.inc
    for layer in low high; do
        echo "pkginclude_HEADERS += lib/include/lumina/$layer.h" >"tree/lib/$layer/Makefile.inc"
        echo '#include <lumina/low.h>' | tee "tree/lib/include/lumina/$layer.h" >"tree/lib/$layer/inner.h"
    done
    check_layers tree

    mkdir -p "$(dirname "tree/$1")"
    echo "$2" >"tree/$1"
    require_status 1 check_layers tree
    require_contains stdout "$1:1: $3"
    rm -r tree
}

test_every_include_respects_the_layers() {
    check_layers "$top_srcdir"
}

test_include_of_a_later_layer_is_caught() {
    require_refusal lib/low/a.c '#include "high/inner.h"' 'low includes high/inner.h'
    require_refusal lib/low/a.c '#include <lumina/high.h>' 'low includes lumina/high.h'
    require_refusal lib/low/a.c '#include <lumina.h>' 'low includes lumina.h'
    require_refusal lib/low/a.c '#include "../high/inner.h"' 'includes ../high/inner.h, by a path that climbs'
    require_refusal lib/include/lumina/low.h '#include <lumina/high.h>' 'low includes lumina/high.h'
}

test_private_header_outside_the_library_is_caught() {
    for file in bin/a.c contrib/examples/a/a.c lib/include/lumina/high.h; do
        require_refusal "$file" '#include "low/inner.h"' 'includes low/inner.h, which is not a public header'
        require_refusal "$file" '#include <low/inner.h>' 'includes low/inner.h, which is not a public header'
    done
}

test_file_of_no_layer_is_caught() {
    require_refusal lib/stray/a.c 'int a;' 'stray is not among the LAYERS'
    require_refusal lib/include/lumina/stray.h 'int a;' "no layer's Makefile.inc lists"
}

run_tests
