#!/usr/bin/env bash
# Runs random job programs with fresh seeds, for ten minutes or for as many seconds as the argument says.
# Start it in a build folder that has tests/test-job.
set -euo pipefail

duration=${1:-600}
export CK_RUN_SUITE=program LUMINA_TEST_PROGRAMS=200 LUMINA_TEST_SEED=$((EPOCHSECONDS * 1000000))
programs=0

while ((SECONDS < duration)); do
    if ! results=$(tests/test-job 2>&1); then
        echo "$results"
        echo "To try again: CK_RUN_SUITE=$CK_RUN_SUITE LUMINA_TEST_PROGRAMS=$LUMINA_TEST_PROGRAMS" \
            "LUMINA_TEST_SEED=$LUMINA_TEST_SEED tests/test-job"
        exit 1
    fi
    batch=$(($(grep -c '^ok' <<<"$results") * LUMINA_TEST_PROGRAMS))
    ((programs += batch, LUMINA_TEST_SEED += batch))
done
echo "$programs programs ran in $SECONDS s"
