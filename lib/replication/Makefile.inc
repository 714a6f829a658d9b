pkginclude_HEADERS += lib/include/lumina/player.h lib/include/lumina/replication.h

lib_libcore_la_SOURCES += \
	lib/replication/archetype.c lib/replication/archetype.h \
	lib/replication/capture.c lib/replication/capture.h \
	lib/replication/change_writer.c lib/replication/change_writer.h \
	lib/replication/changes.h \
	lib/replication/delivery.c lib/replication/delivery.h \
	lib/replication/delta.c lib/replication/delta.h \
	lib/replication/entity_state.c lib/replication/entity_state.h \
	lib/replication/grid.c lib/replication/grid.h \
	lib/replication/input_stream.c lib/replication/input_stream.h \
	lib/replication/interest.c lib/replication/interest.h \
	lib/replication/interpolation.c lib/replication/interpolation.h \
	lib/replication/packer.c lib/replication/packer.h \
	lib/replication/packet.c lib/replication/packet.h \
	lib/replication/playback_clock.c lib/replication/playback_clock.h \
	lib/replication/players.c lib/replication/players.h \
	lib/replication/prediction.c lib/replication/prediction.h \
	lib/replication/presenter.c lib/replication/presenter.h \
	lib/replication/replica_names.c lib/replication/replica_names.h \
	lib/replication/replica_values.c lib/replication/replica_values.h \
	lib/replication/replicas.c lib/replication/replicas.h \
	lib/replication/schema.c lib/replication/schema.h \
	lib/replication/shadows.c lib/replication/shadows.h \
	lib/replication/tracks.c lib/replication/tracks.h \
	lib/replication/varint.h \
	lib/replication/view.c lib/replication/view.h
