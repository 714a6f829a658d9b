pkginclude_HEADERS += \
	lib/include/lumina/animation.h \
	lib/include/lumina/bone.h \
	lib/include/lumina/ragdoll.h

lib_libcore_la_SOURCES += \
	lib/animation/animation.c lib/animation/animation.h \
	lib/animation/animator.c \
	lib/animation/attachment.c \
	lib/animation/bone_api.c \
	lib/animation/flipbook.c \
	lib/animation/morph.c lib/animation/morph.h \
	lib/animation/names.c lib/animation/names.h \
	lib/animation/override.c lib/animation/override.h \
	lib/animation/play.c \
	lib/animation/playback.c lib/animation/playback.h \
	lib/animation/playhead.c lib/animation/playhead.h \
	lib/animation/pose.c lib/animation/pose.h \
	lib/animation/pose_bounds.c lib/animation/pose_bounds.h \
	lib/animation/pose_inputs.c lib/animation/pose_inputs.h \
	lib/animation/ragdoll.c \
	lib/animation/ragdoll_bodies.c lib/animation/ragdoll_bodies.h \
	lib/animation/ragdoll_limits.c lib/animation/ragdoll_limits.h \
	lib/animation/ragdoll_plan.c lib/animation/ragdoll_plan.h \
	lib/animation/root_bone.c lib/animation/root_bone.h \
	lib/animation/root_motion.c \
	lib/animation/skeleton.c lib/animation/skeleton.h \
	lib/animation/track.c lib/animation/track.h \
	lib/animation/types.c
