TESTS += tests/games/islands.sh
EXTRA_DIST += tests/games/islands.sh
