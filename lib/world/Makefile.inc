pkginclude_HEADERS += \
	lib/include/lumina/buffer.h \
	lib/include/lumina/component.h \
	lib/include/lumina/entity.h \
	lib/include/lumina/mask.h \
	lib/include/lumina/migration.h \
	lib/include/lumina/snapshot.h \
	lib/include/lumina/system.h \
	lib/include/lumina/world.h \
	lib/include/lumina/zeros.h

lib_libcore_la_SOURCES += \
	lib/world/batch.c \
	lib/world/buffer.c lib/world/buffer.h \
	lib/world/builtin.c lib/world/builtin.h \
	lib/world/caller.c lib/world/caller.h \
	lib/world/capture.c \
	lib/world/compare.c lib/world/compare.h \
	lib/world/convert.c \
	lib/world/declaration.c \
	lib/world/defaults.c lib/world/defaults.h \
	lib/world/defer.c lib/world/defer.h \
	lib/world/describe.c lib/world/describe.h \
	lib/world/entity.c lib/world/entity.h \
	lib/world/event.c lib/world/event.h \
	lib/world/extents.c lib/world/extents.h \
	lib/world/family.c lib/world/family.h \
	lib/world/former.c lib/world/former.h \
	lib/world/layout.c lib/world/layout.h \
	lib/world/loader.c lib/world/loader.h \
	lib/world/lookup.c \
	lib/world/migration.c lib/world/migration.h \
	lib/world/name.c lib/world/name.h \
	lib/world/query.c lib/world/query.h \
	lib/world/redeclare.c lib/world/redeclare.h \
	lib/world/restore.c \
	lib/world/schedule.c lib/world/schedule.h \
	lib/world/slots.h \
	lib/world/snapshot.c lib/world/snapshot.h \
	lib/world/stage.c lib/world/stage.h \
	lib/world/store.c lib/world/store.h \
	lib/world/system.c \
	lib/world/table.c lib/world/table.h \
	lib/world/tick.c lib/world/tick.h \
	lib/world/type.c lib/world/type.h \
	lib/world/unknown.c lib/world/unknown.h \
	lib/world/validate.c lib/world/validate.h \
	lib/world/wire.c lib/world/wire.h \
	lib/world/world.c lib/world/world.h
