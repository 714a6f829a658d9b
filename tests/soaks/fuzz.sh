#!/usr/bin/env bash
# Fuzzes each target of tests/fuzz under ASan and UBSan, for five minutes or for as many seconds as the argument says.
# A second argument names one target.
# It builds in the folder "fuzz", within the current one, and leaves there any input that fails.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
mkdir -p fuzz
cd fuzz
"$root/configure" -q CC=clang CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
for source in "$root"/tests/fuzz/${2:-*}.c; do
    target=tests/fuzz-$(basename "$source" .c)
    make -s -j "$(nproc)" "$target" >/dev/null
    rm -rf corpus
    mkdir corpus
    setarch -R "$target" -max_total_time="${1:-300}" -timeout=10 -verbosity=0 -print_final_stats=1 corpus
done
