#!/usr/bin/env bash
# The manual tells the truth about the headers, the library and the programs.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

# What the checks look at. The later tests point these at copies with a planted fault.
man=$top_srcdir/man
include=$top_srcdir/lib/include
map=$top_srcdir/lib/lumina.map
library=$top_builddir/lib/.libs/liblumina.so

read -ra cc <<<"$CC"

# Prints NAME.SECTION for each name of these pages.
names_of() {
    sh "$top_srcdir/contrib/build-aux/manual" names "$@" | cut -d ' ' -f 1 | sort
}

# The public headers, with one declaration on each line and no attribute but the mark EXPORTED.
declarations() {
    "${cc[@]}" -E -P -I"$include" "$include/lumina.h" | tr '\n;{}' ' [\n*]' |
        sed -E 's/__attribute__ *\(\(visibility\("default"\)\)\)/EXPORTED/
                s/__attribute__ *\(\(([^()]|\([^()]*\))*\)\)//g'
}

# declared_with WORD: the names whose declaration has this word.
declared_with() {
    declarations | sed -nE "/\\<$1\\>/ { s/ *[([].*//; s/.*\\<(lum_[a-z0-9_]+) *\$/\\1/p }" | sort -u
}

# require_same LIST LIST: two sorted files, named for what they list.
require_same() {
    cmp -s "$1" "$2" && return
    comm -23 "$1" "$2" | sed "s/\$/ is in $1 but not in $2/" >&2
    comm -13 "$1" "$2" | sed "s/\$/ is in $2 but not in $1/" >&2
    exit 1
}

check_exports() {
    declared_with EXPORTED >'the headers'
    sed -nE 's/^ *([A-Za-z0-9_]+);.*/\1/p' "$map" | sort -u >lumina.map
    nm -D --defined-only "$library" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort -u >'the library'
    require_same 'the headers' lumina.map
    require_same 'the headers' 'the library'
}

check_names() {
    local page
    for page in "$man"/*.[1-8]; do
        [[ $(names_of "$page") =~ (^|$'\n')"${page##*/}"($|$'\n') ]] || fail "${page##*/} lacks its own name in NAME"
    done
    names_of "$man"/*.[1-8] | uniq -d >repeated
    [[ ! -s repeated ]] || fail "named more than once: $(<repeated)"

    "${cc[@]}" -E -dM -I"$include" "$include/lumina.h" | sed -E 's/^#define ([A-Za-z0-9_]+).*/\1/' | sort >macros
    { declared_with EXPORTED && declared_with inline; } | sort -u >'the headers'
    comm -23 macros 'the headers' >macros-only
    names_of "$man"/*.3 | sed 's/\.3$//' | sort | comm -23 - macros-only >'the NAME lines'
    require_same 'the headers' 'the NAME lines'
}

# Prints literal text as a reader sees it, so that a wrong escape breaks the code here too.
render() {
    { printf '%s\n' .Dd '.Dt CODE 3' .Os '.Sh BEGIN' '.Bd -literal' && cat && printf '%s\n' .Ed '.Sh END'; } |
        mandoc -mdoc -Tascii | sed $'s/.\b//g' | sed '1,/^BEGIN$/d; /^END$/,$d; s/^     //'
}

check_synopses() {
    local page
    for page in "$man"/*.3; do
        awk -f "$top_srcdir/tests/project/synopsis.awk" "$page" | render >"${page##*/}-synopsis.c"
    done
    "${cc[@]}" -std=gnu11 -Wall -Werror -fsyntax-only -I"$include" ./*-synopsis.c
}

# An example is each display under EXAMPLES in section 3, and any other display that includes a header.
check_examples() {
    local page example
    for page in "$man"/*.[1-8]; do
        awk -v page="${page##*/}" '
            $1 == ".Sh" { is_example = $2 == "EXAMPLES" && page ~ /3$/; is_synopsis = $2 == "SYNOPSIS" }
            $1 == ".Ed" && start && !is_synopsis && (is_example || text ~ /(^|\n)#include/) {
                printf "%s", text >(page "-line-" start ".roff")
                found += is_example
            }
            $1 == ".Ed" { start = 0 }
            start { text = text $0 "\n" }
            $1 == ".Bd" && / -literal/ { start = FNR; text = "" }
            END { exit page ~ /3$/ && !found }' "$page" || fail "${page##*/} has no example"
    done
    for example in *.roff; do
        render <"$example" >"${example%.roff}.c"
    done
    "${cc[@]}" -Wall -Wextra -Werror -S -I"$include" ./*-line-*.c
}

# Some of mandoc's remarks depend on the machine: on the pages that it has installed, and on its clock.
check_lint() {
    mandoc -Tlint "$man"/*.[1-8] >remarks 2>errors || [[ -s remarks || -s errors ]]
    if grep -hvE 'referenced manual not found|outdated mandoc.db|date in the future' remarks errors >&2; then
        exit 1
    fi
}

# A reference is to one of our names, to a function of the C library, or to a page listed in system-pages.
check_references() {
    {
        names_of "$man"/*.[1-8]
        nm -D --defined-only "$("${cc[@]}" -print-file-name=libc.so.6)" "$("${cc[@]}" -print-file-name=libm.so.6)" |
            awk 'NF == 3 { sub(/@.*/, "", $3); print $3 ".2"; print $3 ".3" }'
        cat "$top_srcdir/tests/project/system-pages"
    } >known
    awk 'FILENAME == "known" { known[$0] = 1; next }
         /^\.[A-Z]/ {
             for (i = 1; i < NF; i++)
                 if ($i ~ /^\.?Xr$/ && !(($(i + 1) "." $(i + 2)) in known)) {
                     print FILENAME ":" FNR ": no page " $(i + 1) "(" $(i + 2) ") in man/ or tests/project/system-pages"
                     failed = 1
                 }
         }
         END { exit failed }' known "$man"/*.[1-8] >&2
}

long_options() {
    { grep -oE -- '--[a-z0-9][a-z0-9-]*' || true; } | sort -u
}

# check_options PROGRAM: compares the first column of --help with the heads of the page's list items.
check_options() {
    local page=${1##*/}.1
    "$1" --help | sed -nE 's/^ *(-([^ ]| [^ ])*).*/\1/p' | long_options >'its help'
    sed -nE '/^\.It /{ s/\\-/-/g; s/Fl (Fl |-)/--/g; p }' "$man/$page" | long_options >"$page"
    require_same 'its help' "$page"
}

test_headers_version_script_and_library_list_the_same_functions() {
    check_exports
}

test_pages_name_each_function_once() {
    check_names
}

test_every_synopsis_agrees_with_the_headers() {
    needs mandoc
    check_synopses
}

test_every_example_compiles() {
    needs mandoc
    check_examples
}

test_mandoc_has_no_remark() {
    needs mandoc
    check_lint
}

test_every_cross_reference_resolves() {
    check_references
}

test_help_and_page_list_the_same_options() {
    local program
    for program in ${bin_PROGRAMS-bin/lumina-run}; do
        check_options "$top_builddir/$program"
    done
}

test_install_gives_every_name_a_page_and_uninstall_leaves_none() {
    local root="$PWD/staged root"
    "$MAKE" -C "$top_builddir" install-manual DESTDIR="$root" mandir=/man
    find -L "$root" -type f -printf '%f\n' | sort >'the installation'
    names_of "$man"/*.[1-8] >'the NAME lines'
    require_same 'the installation' 'the NAME lines'
    cmp "$root/man/man3/lum_status_text.3" "$man/lum_fail.3"

    "$MAKE" -C "$top_builddir" uninstall-manual DESTDIR="$root" mandir=/man
    require_equal "$(find "$root" ! -type d)" ''
}

# require_caught CHECK EDIT MESSAGE: the check refuses a manual of lum_fail(3) alone, once sed has made the edit.
require_caught() {
    man=$PWD/man
    mkdir -p man
    sed "$2" "$top_srcdir/man/lum_fail.3" >man/lum_fail.3
    require_status 1 "$1"
    require_contains stderr "$3"
}

test_function_missing_from_the_version_script_or_the_library_is_caught() {
    grep -v lum_fail "$map" >short.map
    map=short.map require_status 1 check_exports
    require_contains stderr 'lum_fail is in the headers but not in lumina.map'

    echo 'int lum_planted;' | "${cc[@]}" -x c -shared -fPIC -o planted.so -
    library=planted.so require_status 1 check_exports
    require_contains stderr 'lum_planted is in the library but not in the headers'
}

test_wrong_name_line_is_caught() {
    require_caught check_names '/^.Nm lum_status_text/d' 'lum_status_text is in the headers but not in the NAME lines'
    require_caught check_names 's/^.Nm lum_status_text/.Nm LUM_GONE/' 'LUM_GONE is in the NAME lines but not'
    require_caught check_names '/^.Nm lum_status_text/p' 'more than once: lum_status_text.3'
    require_caught check_names '/^.Nm lum_fail/d' 'lacks its own name'
}

test_wrong_synopsis_is_caught() {
    needs mandoc
    require_caught check_synopses 's/^.Ft lum_status/.Ft long/' 'conflicting types'
    require_caught check_synopses 's/^.Fn lum_fail "/.Fn lum_gone "/' 'lum_gone'
    require_caught check_synopses '/^.Fn lum_fail "/d' 'lum_fail is in NAME but not in SYNOPSIS'
    require_caught check_synopses '/^.In/a.Fn LUM_SECONDS one two' 'LUM_SECONDS'
}

test_broken_or_missing_example_is_caught() {
    needs mandoc
    require_caught check_examples '/^#include <lumina.h>/astatic int planted;' 'planted'
    require_caught check_examples 's/\\en/\\n/' 'error'
    require_caught check_examples 's/^.Sh EXAMPLES/.Sh NOTES/' 'has no example'
}

test_bad_markup_is_caught() {
    needs mandoc
    require_caught check_lint '/^.El/d' 'lum_fail.3'
}

test_dangling_cross_reference_is_caught() {
    require_caught check_references '/^.Sh SEE/a.Xr lum_fail 7' 'no page lum_fail(7)'
    require_caught check_references '/^.Sh SEE/a.Pq Xr pritnf 3' 'no page pritnf(3)'
}

test_option_missing_from_help_or_page_is_caught() {
    printf '%s\n' '#!/bin/sh' 'echo "  -a, --all N  unlike --prose"; echo "  --only-help"' >tool
    chmod +x tool
    mkdir pages
    printf '%s\n' '.It Fl a , Fl -all Ar n' '.It Fl \-only\-page' >pages/tool.1
    man=$PWD/pages require_status 1 check_options ./tool
    require_equal "$(<stderr)" '--only-help is in its help but not in tool.1
--only-page is in tool.1 but not in its help'
}

run_tests
