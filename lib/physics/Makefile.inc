pkginclude_HEADERS += \
	lib/include/lumina/body.h \
	lib/include/lumina/cast.h \
	lib/include/lumina/character.h \
	lib/include/lumina/joint.h

lib_libcore_la_SOURCES += \
	lib/physics/ancestors.c lib/physics/ancestors.h \
	lib/physics/body_sync.c \
	lib/physics/cast.c \
	lib/physics/change_tracker.c lib/physics/change_tracker.h \
	lib/physics/character.c \
	lib/physics/character_controller.c lib/physics/character_controller.h \
	lib/physics/contact_constraint.c \
	lib/physics/contact_events.c lib/physics/contact_events.h \
	lib/physics/continuous.c \
	lib/physics/forces.c \
	lib/physics/integrate.c \
	lib/physics/island.c \
	lib/physics/joint_basis.c lib/physics/joint_basis.h \
	lib/physics/joint_constraint.c \
	lib/physics/joint_sync.c \
	lib/physics/joint_tree.c lib/physics/joint_tree.h \
	lib/physics/kinematic.c \
	lib/physics/mass_ratio.c \
	lib/physics/narrow_phase.c \
	lib/physics/pair.h \
	lib/physics/pair_store.c lib/physics/pair_store.h \
	lib/physics/pair_update.c \
	lib/physics/physics.c lib/physics/physics.h \
	lib/physics/physics_state.h \
	lib/physics/pose_history.c lib/physics/pose_history.h \
	lib/physics/proxy.c lib/physics/proxy.h \
	lib/physics/query.c lib/physics/query.h \
	lib/physics/refusals.c lib/physics/refusals.h \
	lib/physics/shapes.c lib/physics/shapes.h \
	lib/physics/solver.c lib/physics/solver.h \
	lib/physics/step.c lib/physics/step.h \
	lib/physics/step_job.c \
	lib/physics/step_results.c \
	lib/physics/sync.c \
	lib/physics/tile_shape.c lib/physics/tile_shape.h \
	lib/physics/types.c \
	lib/physics/validate.c lib/physics/validate.h
