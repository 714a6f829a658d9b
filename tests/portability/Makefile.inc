TESTS += tests/portability/libm.sh
EXTRA_DIST += \
	tests/portability/compare-builds.sh \
	tests/portability/games.sh \
	tests/portability/libm.sh \
	tests/portability/playground.c \
	tests/portability/wrong_libm.c
