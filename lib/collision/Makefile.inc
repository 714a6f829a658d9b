lib_libcore_la_SOURCES += \
	lib/collision/aabb.h \
	lib/collision/aabb_tree.c lib/collision/aabb_tree.h \
	lib/collision/bvh.c lib/collision/bvh.h \
	lib/collision/collision_driver.h \
	lib/collision/convex.c lib/collision/convex.h \
	lib/collision/distance.c lib/collision/distance.h \
	lib/collision/geometry.c lib/collision/geometry.h \
	lib/collision/hull.c lib/collision/hull.h \
	lib/collision/internal_edges.c lib/collision/internal_edges.h \
	lib/collision/manifold.c lib/collision/manifold.h \
	lib/collision/polygon.h \
	lib/collision/prism.c lib/collision/prism.h \
	lib/collision/shape_cast.c lib/collision/shape_cast.h \
	lib/collision/solid_grid.c lib/collision/solid_grid.h \
	lib/collision/time_of_impact.c lib/collision/time_of_impact.h \
	lib/collision/triangle_mesh.c lib/collision/triangle_mesh.h \
	lib/collision/vector_math.h \
	lib/collision/wireframe.c lib/collision/wireframe.h
