check_PROGRAMS += tests/test-physics
TESTS += tests/test-physics tests/physics/pile.sh
EXTRA_DIST += tests/physics/pile.sh
tests_test_physics_SOURCES = \
	tests/animation/bones.c \
	tests/animation/checks.h \
	tests/animation/clips.c \
	tests/animation/figure.c tests/animation/figure.h \
	tests/animation/layers.c \
	tests/animation/ragdolls.c \
	tests/animation/rig.c tests/animation/rig.h \
	tests/animation/root_motion.c \
	tests/animation/tracks.c \
	tests/asset/fixture.c tests/asset/fixture.h \
	tests/collision/shapes.c \
	tests/collision/trees.c \
	tests/engine/host.c tests/engine/host.h \
	tests/log/capture.c tests/log/capture.h \
	tests/physics/bodies.c \
	tests/physics/casts.c \
	tests/physics/characters.c \
	tests/physics/contacts.c \
	tests/physics/fixture.c tests/physics/fixture.h \
	tests/physics/impacts.c \
	tests/physics/joints.c \
	tests/physics/linkages.c \
	tests/physics/mirror.c \
	tests/physics/rewind.c \
	tests/physics/scale.c \
	tests/physics/surfaces.c \
	tests/physics/zeros.c \
	tests/simulation/fixture.c tests/simulation/fixture.h \
	tests/support/deny.c tests/support/deny.h
tests_test_physics_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_physics_CFLAGS = $(TEST_CFLAGS)
tests_test_physics_LDADD = $(TEST_LDADD)
tests_test_sweep_SOURCES += tests/physics/sweep.c
