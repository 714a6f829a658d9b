# These check the project's text and tools. Their results do not depend on the compiler's flags, so CI runs them once.
PROJECT_TESTS = \
	tests/project/configure.sh \
	tests/project/examples.sh \
	tests/project/harness.sh \
	tests/project/headers.sh \
	tests/project/imports.sh \
	tests/project/install.sh \
	tests/project/layers.sh \
	tests/project/manual.sh \
	tests/project/quickstart.sh \
	tests/project/tutorial.sh
TESTS += $(PROJECT_TESTS)
EXTRA_DIST += $(PROJECT_TESTS) \
	tests/project/calls.awk \
	tests/project/layers.awk \
	tests/project/macros.c \
	tests/project/synopsis.awk \
	tests/project/system-pages \
	tests/project/tutorial.awk
