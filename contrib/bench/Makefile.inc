# make -s bench [BENCH="spawn fib"] [BENCH_THREADS=N]. Nothing else builds this, or needs what it needs.
EXTRA_PROGRAMS += contrib/bench/lumina-bench
CLEANFILES += contrib/bench/lumina-bench
EXTRA_DIST += contrib/bench/require-peers

contrib_bench_lumina_bench_SOURCES = \
	contrib/bench/bench.h \
	contrib/bench/contestant.h \
	contrib/bench/kernels.h \
	contrib/bench/logger.cpp \
	contrib/bench/logger.h \
	contrib/bench/main.cpp \
	contrib/bench/movers.h \
	contrib/bench/peers/boost.cpp \
	contrib/bench/peers/boost.h \
	contrib/bench/peers/bullet.h \
	contrib/bench/peers/openmp.h \
	contrib/bench/peers/spdlog.cpp \
	contrib/bench/peers/tbb.h \
	contrib/bench/round.cpp \
	contrib/bench/round.h \
	contrib/bench/workloads/assets_frame.cpp \
	contrib/bench/workloads/checkpoint.cpp \
	contrib/bench/workloads/drawing.cpp \
	contrib/bench/workloads/ecs_create.cpp \
	contrib/bench/workloads/ecs_gather.cpp \
	contrib/bench/workloads/ecs_get.cpp \
	contrib/bench/workloads/ecs_iterate.cpp \
	contrib/bench/workloads/ecs_toggle.cpp \
	contrib/bench/workloads/fib.cpp \
	contrib/bench/workloads/files.cpp \
	contrib/bench/workloads/flock.cpp contrib/examples/flock/flock.c \
	contrib/bench/workloads/idle.cpp \
	contrib/bench/workloads/log_call.cpp \
	contrib/bench/workloads/log_rate.cpp \
	contrib/bench/workloads/mix.cpp \
	contrib/bench/workloads/model_load.cpp \
	contrib/bench/workloads/park.cpp \
	contrib/bench/workloads/paths.cpp \
	contrib/bench/workloads/pfor_medium.cpp \
	contrib/bench/workloads/pfor_skew.cpp \
	contrib/bench/workloads/pfor_small.cpp \
	contrib/bench/workloads/physics.cpp \
	contrib/bench/workloads/physics_joints.cpp \
	contrib/bench/workloads/physics_level.cpp \
	contrib/bench/workloads/rollback.cpp \
	contrib/bench/workloads/pingpong.cpp \
	contrib/bench/workloads/server.cpp \
	contrib/bench/workloads/snapshot.cpp \
	contrib/bench/workloads/spawn.cpp \
	contrib/bench/workloads/timeline.cpp \
	contrib/bench/workloads/zone.cpp
contrib_bench_lumina_bench_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(top_srcdir)/contrib/bench $(BULLET_CFLAGS:-I%=-isystem%) -DNDEBUG
contrib_bench_lumina_bench_CPPFLAGS += $(RECAST_CFLAGS:-I%=-isystem%)
contrib_bench_lumina_bench_CXXFLAGS = -std=gnu++17 -pthread -fopenmp -Wall -Wextra -Wno-missing-field-initializers
contrib_bench_lumina_bench_LDFLAGS = -no-install
contrib_bench_lumina_bench_LDADD = lib/liblumina.la -ltbb -lboost_fiber -lboost_context -lfmt -lopenal $(BULLET_LIBS)
contrib_bench_lumina_bench_LDADD += -lassimp

EXTRA_PROGRAMS += contrib/bench/checkpoints
CLEANFILES += contrib/bench/checkpoints
contrib_bench_checkpoints_SOURCES = contrib/bench/checkpoints.c
contrib_bench_checkpoints_CPPFLAGS = $(PRIVATE_CPPFLAGS)
contrib_bench_checkpoints_CFLAGS = $(PRODUCT_CFLAGS)
contrib_bench_checkpoints_LDADD = lib/libcore.la

EXTRA_PROGRAMS += contrib/bench/level
CLEANFILES += contrib/bench/level
contrib_bench_level_SOURCES = contrib/bench/level.c
contrib_bench_level_CPPFLAGS = $(PRIVATE_CPPFLAGS)
contrib_bench_level_CFLAGS = $(PRODUCT_CFLAGS)
contrib_bench_level_LDADD = lib/libcore.la

EXTRA_PROGRAMS += contrib/bench/rollback
CLEANFILES += contrib/bench/rollback
contrib_bench_rollback_SOURCES = contrib/bench/rollback.c
contrib_bench_rollback_CPPFLAGS = $(PRIVATE_CPPFLAGS)
contrib_bench_rollback_CFLAGS = $(PRODUCT_CFLAGS)
contrib_bench_rollback_LDADD = lib/libcore.la

EXTRA_PROGRAMS += contrib/bench/traffic
CLEANFILES += contrib/bench/traffic
contrib_bench_traffic_SOURCES = contrib/bench/traffic.c
contrib_bench_traffic_CPPFLAGS = $(PUBLIC_CPPFLAGS)
contrib_bench_traffic_CFLAGS = $(PRODUCT_CFLAGS)
contrib_bench_traffic_LDFLAGS = -no-install
contrib_bench_traffic_LDADD = lib/liblumina.la

EXTRA_PROGRAMS += contrib/bench/seek
CLEANFILES += contrib/bench/seek
contrib_bench_seek_SOURCES = contrib/bench/seek.c contrib/examples/pile/pile.c contrib/examples/pile/props.c
contrib_bench_seek_CPPFLAGS = $(PRIVATE_CPPFLAGS)
contrib_bench_seek_CFLAGS = $(PRODUCT_CFLAGS)
contrib_bench_seek_LDADD = lib/libcore.la

EXTRA_PROGRAMS += contrib/bench/crowd
CLEANFILES += contrib/bench/crowd
contrib_bench_crowd_SOURCES = contrib/bench/crowd.c
contrib_bench_crowd_CPPFLAGS = $(PRIVATE_CPPFLAGS)
contrib_bench_crowd_CFLAGS = $(PRODUCT_CFLAGS)
contrib_bench_crowd_LDADD = lib/libcore.la

EXTRA_PROGRAMS += contrib/bench/replicate
CLEANFILES += contrib/bench/replicate
contrib_bench_replicate_SOURCES = contrib/bench/replicate.c
contrib_bench_replicate_CPPFLAGS = $(PRIVATE_CPPFLAGS)
contrib_bench_replicate_CFLAGS = $(PRODUCT_CFLAGS)
contrib_bench_replicate_LDADD = lib/libcore.la

EXTRA_PROGRAMS += contrib/bench/paths
CLEANFILES += contrib/bench/paths
contrib_bench_paths_SOURCES = contrib/bench/paths.c contrib/bench/peers/detour.cpp contrib/bench/peers/detour.h
contrib_bench_paths_CPPFLAGS = $(PRIVATE_CPPFLAGS) $(RECAST_CFLAGS:-I%=-isystem%)
contrib_bench_paths_CFLAGS = $(PRODUCT_CFLAGS)
contrib_bench_paths_CXXFLAGS = $(PRODUCT_CXXFLAGS)
contrib_bench_paths_LDADD = lib/libcore.la $(RECAST_LIBS)

EXTRA_LTLIBRARIES = contrib/bench/empty.la
CLEANFILES += contrib/bench/empty.la
contrib_bench_empty_la_SOURCES = contrib/bench/empty.c
contrib_bench_empty_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
contrib_bench_empty_la_CFLAGS = $(PRODUCT_CFLAGS)
contrib_bench_empty_la_LDFLAGS = -module -avoid-version -shared -rpath /nowhere
contrib_bench_empty_la_LIBADD = lib/liblumina.la

# The build talks on stderr, so that stdout holds only the figures.
.PHONY: bench bench-build
bench-build:
	@bash $(top_srcdir)/contrib/bench/require-peers $(CXX) -std=gnu++17 $(CPPFLAGS) $(CXXFLAGS)
	@$(MAKE) $(AM_MAKEFLAGS) contrib/bench/lumina-bench contrib/bench/checkpoints contrib/bench/level \
		contrib/bench/seek contrib/bench/empty.la contrib/examples/islands.la bin/lumina-run \
		contrib/bench/paths contrib/bench/replicate $(filter %/bullet.la %/recast.la,$(driver_LTLIBRARIES)) \
		contrib/bench/rollback contrib/bench/traffic contrib/bench/crowd $(filter %/quic.la %/model.la,$(driver_LTLIBRARIES)) >&2

bench: bench-build
	@contrib/bench/lumina-bench $(BENCH)
