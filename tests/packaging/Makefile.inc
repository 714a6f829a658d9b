# Each script builds the project afresh in the current folder, so only the long stages of .ci/run use them.
EXTRA_DIST += \
	tests/packaging/aarch64.sh \
	tests/packaging/common.sh \
	tests/packaging/debootstrap.sh \
	tests/packaging/distcheck.sh \
	tests/packaging/fenced.h \
	tests/packaging/install.sh
