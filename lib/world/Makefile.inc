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
	lib/world/access_check.c lib/world/access_check.h \
	lib/world/array_reshape.c lib/world/array_reshape.h \
	lib/world/batch_api.c \
	lib/world/buffer.c lib/world/buffer.h \
	lib/world/buffer_hash.c lib/world/buffer_hash.h \
	lib/world/builtin.c lib/world/builtin.h \
	lib/world/checkpoint.c lib/world/checkpoint.h lib/world/checkpoint_data.h \
	lib/world/compare.c lib/world/compare.h \
	lib/world/component_lookup.c \
	lib/world/convert.c \
	lib/world/copy_on_write_array.c lib/world/copy_on_write_array.h \
	lib/world/defaults.c lib/world/defaults.h \
	lib/world/defer.c lib/world/defer.h \
	lib/world/deserialize.c \
	lib/world/entity.c lib/world/entity.h \
	lib/world/entity_names.c lib/world/entity_names.h \
	lib/world/entity_store.c lib/world/entity_store.h \
	lib/world/event.c lib/world/event.h \
	lib/world/field_lookup.c lib/world/field_lookup.h \
	lib/world/former_names.c lib/world/former_names.h \
	lib/world/handle_table.h \
	lib/world/hierarchy.c lib/world/hierarchy.h \
	lib/world/local.c lib/world/local.h \
	lib/world/local_references.c \
	lib/world/migration.c lib/world/migration.h \
	lib/world/nan.c lib/world/nan.h \
	lib/world/observer.c lib/world/observer.h \
	lib/world/pack.c lib/world/pack.h \
	lib/world/prediction.c lib/world/prediction.h \
	lib/world/print.c lib/world/print.h \
	lib/world/query.c lib/world/query.h \
	lib/world/radix_tree.c lib/world/radix_tree.h \
	lib/world/raw_access.h \
	lib/world/read_only_check.c lib/world/read_only_check.h \
	lib/world/reload.c lib/world/reload.h \
	lib/world/rewind.c lib/world/rewind_migration.c \
	lib/world/run_stage.c lib/world/run_stage.h \
	lib/world/saved_schema.c lib/world/saved_schema.h \
	lib/world/schedule.c lib/world/schedule.h \
	lib/world/serialize.c \
	lib/world/snapshot.c lib/world/snapshot.h \
	lib/world/state_walk.c lib/world/state_walk.h \
	lib/world/stream.c lib/world/stream.h \
	lib/world/system_builder.c \
	lib/world/table.c lib/world/table.h \
	lib/world/tick.c lib/world/tick.h \
	lib/world/type_builder.c \
	lib/world/type_info.c lib/world/type_info.h \
	lib/world/unknown_fields.c lib/world/unknown_fields.h \
	lib/world/value_loader.c lib/world/value_loader.h \
	lib/world/versions.c lib/world/versions.h \
	lib/world/world.c lib/world/world.h
