# Each numbered folder is the record of a release, and never changes: see lumina-internals(7).
PROJECT_TESTS += tests/released/interface.sh
TESTS += tests/released/files.sh
EXTRA_DIST += \
	tests/released/1.0 \
	tests/released/compare.awk \
	tests/released/defaults.h \
	tests/released/describe-abi \
	tests/released/files.sh \
	tests/released/freeze \
	tests/released/growth.suppressions \
	tests/released/layouts.awk \
	tests/released/opaque.awk \
	tests/released/private.suppressions
