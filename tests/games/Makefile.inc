GAME_TESTS = tests/games/arena.sh tests/games/islands.sh
TESTS += $(GAME_TESTS)
EXTRA_DIST += $(GAME_TESTS)
