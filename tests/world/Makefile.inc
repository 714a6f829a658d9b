check_PROGRAMS += tests/test-world
TESTS += tests/test-world
tests_test_world_SOURCES = \
	tests/world/access.c \
	tests/world/checkpoint.c \
	tests/world/checkpoint_model.c \
	tests/world/component.c \
	tests/world/defaults.c \
	tests/world/defer.c \
	tests/world/entity.c \
	tests/world/fixture.c tests/world/fixture.h \
	tests/world/former.c \
	tests/world/local.c \
	tests/world/migration.c \
	tests/world/model.c \
	tests/world/nan.c \
	tests/world/schedule.c \
	tests/world/snapshot.c \
	tests/world/tick.c \
	tests/world/unknown.c \
	tests/input/record.c \
	tests/spatial/perception.c \
	tests/spatial/space.c \
	tests/job/pool.c \
	tests/log/capture.c
tests_test_world_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_world_CFLAGS = $(TEST_CFLAGS)
tests_test_world_LDADD = $(TEST_LDADD)

tests_test_sweep_SOURCES += tests/world/sweep.c
