# Every build compiles the targets. tests/soaks/fuzz.sh links them with libFuzzer, in a build of its own.
check_LTLIBRARIES += tests/libfuzz-snapshot.la
tests_libfuzz_snapshot_la_SOURCES = tests/fuzz/snapshot.c
tests_libfuzz_snapshot_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libfuzz_snapshot_la_CFLAGS = $(TEST_CFLAGS)

check_LTLIBRARIES += tests/libfuzz-replay.la
tests_libfuzz_replay_la_SOURCES = tests/fuzz/replay.c
tests_libfuzz_replay_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libfuzz_replay_la_CFLAGS = $(TEST_CFLAGS)

check_LTLIBRARIES += tests/libfuzz-config.la
tests_libfuzz_config_la_SOURCES = tests/fuzz/config.c tests/fuzz/engine.h
tests_libfuzz_config_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libfuzz_config_la_CFLAGS = $(TEST_CFLAGS)

check_LTLIBRARIES += tests/libfuzz-control.la
tests_libfuzz_control_la_SOURCES = tests/fuzz/control.c tests/fuzz/engine.h
tests_libfuzz_control_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libfuzz_control_la_CFLAGS = $(TEST_CFLAGS)

check_LTLIBRARIES += tests/libfuzz-replication.la
tests_libfuzz_replication_la_SOURCES = tests/fuzz/replication.c tests/fuzz/engine.h
tests_libfuzz_replication_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libfuzz_replication_la_CFLAGS = $(TEST_CFLAGS)

check_LTLIBRARIES += tests/libfuzz-peer.la
tests_libfuzz_peer_la_SOURCES = tests/fuzz/peer.c tests/fuzz/engine.h
tests_libfuzz_peer_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libfuzz_peer_la_CFLAGS = $(TEST_CFLAGS)

check_LTLIBRARIES += tests/libfuzz-match.la
tests_libfuzz_match_la_SOURCES = tests/fuzz/match.c tests/fuzz/engine.h
tests_libfuzz_match_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libfuzz_match_la_CFLAGS = $(TEST_CFLAGS)

check_LTLIBRARIES += tests/libfuzz-map.la
tests_libfuzz_map_la_SOURCES = tests/fuzz/map.c
tests_libfuzz_map_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libfuzz_map_la_CFLAGS = $(TEST_CFLAGS)
tests/fuzz-map: | $(filter %/tiled.la,$(driver_LTLIBRARIES))

check_LTLIBRARIES += tests/libfuzz-model.la
tests_libfuzz_model_la_SOURCES = tests/fuzz/model.c tests/asset/gltf_builder.c tests/asset/gltf_builder.h
tests_libfuzz_model_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libfuzz_model_la_CFLAGS = $(TEST_CFLAGS)
tests/fuzz-model: | $(filter %/model.la %/meshopt.la %/draco.la,$(driver_LTLIBRARIES))

tests/fuzz-%: tests/libfuzz-%.la lib/libcore.la
	$(AM_V_CCLD)$(LIBTOOL) --silent --tag=CC --mode=link $(CC) $(CFLAGS) -fsanitize=fuzzer -pthread -o $@ $^

EXTRA_DIST += tests/soaks/fuzz.sh
