# These check the project's text and tools, so their results do not depend on the compiler's flags.
TESTS += \
	tests/project/harness.sh \
	tests/project/headers.sh \
	tests/project/layers.sh \
	tests/project/manual.sh
EXTRA_DIST += \
	tests/project/harness.sh \
	tests/project/headers.sh \
	tests/project/layers.awk tests/project/layers.sh \
	tests/project/macros.c \
	tests/project/manual.sh tests/project/synopsis.awk tests/project/system-pages
