#!/usr/bin/env bash
# The tests of flock, with its default number of birds and 1,000 ticks. Start it in a build folder.
LUMINA_TEST_BIRDS=10000 LUMINA_TEST_TICKS=1000 exec bash "$(dirname "$0")/../bin/flock.sh"
