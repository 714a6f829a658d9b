/* Describing the types that a world holds. One description serves hashing, saving and migration.
 * See lum_component_declare(3). */
#ifndef LUMINA_COMPONENT_H
#define LUMINA_COMPONENT_H

#include <lumina/mask.h>
#include <lumina/math.h>
#include <lumina/status.h>

#ifdef __cplusplus
#include <type_traits>
#endif

LUM_BEGIN_DECLS

typedef struct lum_world lum_world;

/* Handles. Zero is none. All but the first survive a save, and may be kept in a component. */
typedef struct lum_component {
    uint64_t id;
} lum_component;

typedef struct lum_entity {
    uint64_t id;
} lum_entity;

typedef struct lum_buffer {
    uint64_t id;
} lum_buffer;

typedef struct lum_asset {
    uint64_t id;
} lum_asset;

typedef struct lum_texture {
    uint64_t id;
} lum_texture;

typedef struct lum_mesh {
    uint64_t id;
} lum_mesh;

typedef struct lum_material {
    uint64_t id;
} lum_material;

typedef struct lum_peer {
    uint64_t id;
} lum_peer;

/* A node of a model; see lum_node_named. */
typedef struct lum_node {
    uint64_t id;
} lum_node;

typedef enum lum_field_type {
    LUM_TYPE_UNKNOWN = 0, /* only a transient field may be this */
    LUM_TYPE_BOOL = 1,
    LUM_TYPE_CHAR = 2,
    LUM_TYPE_INT8 = 3,
    LUM_TYPE_INT16 = 4,
    LUM_TYPE_INT32 = 5,
    LUM_TYPE_INT64 = 6,
    LUM_TYPE_UINT8 = 7,
    LUM_TYPE_UINT16 = 8,
    LUM_TYPE_UINT32 = 9,
    LUM_TYPE_UINT64 = 10,
    LUM_TYPE_FLOAT = 11,
    LUM_TYPE_DOUBLE = 12,
    LUM_TYPE_ENTITY = 13,
    LUM_TYPE_BUFFER = 14,
    LUM_TYPE_ASSET = 15,
    LUM_TYPE_VEC2 = 16,
    LUM_TYPE_VEC3 = 17,
    LUM_TYPE_VEC4 = 18,
    LUM_TYPE_QUAT = 19,
    LUM_TYPE_STRUCT = 20,
} lum_field_type;

typedef enum lum_field_flags {
    LUM_FIELD_IS_TRANSIENT = 1 << 0, /* not state: neither hashed nor saved */
    LUM_FIELD_IS_NOTE = 1 << 1,      /* no member, but more about the field of its name, or with none about the type */
    LUM_FIELD_IS_REMOVED = 1 << 2,   /* with the last: what has been saved under its `former_name` is dropped */

    /* With LUM_FIELD_IS_NOTE: how a level's properties may name the values of a field. */
    LUM_FIELD_NAMES_ENUM = 1 << 3,  /* `former_name` lists them from 0 on, with bars between */
    LUM_FIELD_NAMES_FLAGS = 1 << 4, /* it lists the bits, from the lowest */
    LUM_FIELD_NAMES_NODES = 1 << 5, /* a name goes through lum_node_named */
} lum_field_flags;

/* Completes `value` from one that was saved at an earlier version of its type. See migration.h. */
typedef struct lum_saved_value lum_saved_value;
typedef lum_status lum_migrate_function(void *value, const lum_saved_value *saved);

typedef struct lum_field {
    const char *name;
    size_t offset;
    size_t size; /* of the whole member: more than one element makes it an array */
    lum_field_type type;
    uint32_t flags;       /* lum_field_flags */
    lum_component nested; /* for LUM_TYPE_STRUCT */
    size_t alignment;     /* of the member; default that of its type */

    /* Of a note. */
    const char *former_name;
    const void *initial; /* of the type */
    lum_migrate_function *migrate;
    uint32_t version;

    uint32_t dimensions[3]; /* of an array, the outermost first, and then zeroes; a last one follows from `size` */
} lum_field;

#define LUM_FIELD(type, member) LUM_FIELD_(type, member, LUM_TYPE_OF_(type, member), 0, { 0 }, 2)
#define LUM_FIELD_AS(type, member, field_type) LUM_FIELD_(type, member, field_type, 0, { 0 }, 3)
#define LUM_FIELD_STRUCT(type, member, nested) LUM_FIELD_(type, member, LUM_TYPE_STRUCT, 0, nested, 3)
#define LUM_FIELD_TRANSIENT(type, member) \
    LUM_FIELD_(type, member, LUM_TYPE_OF_(type, member), LUM_FIELD_IS_TRANSIENT, { 0 }, 0)

/* Notes, which go among the fields. What has been saved under a former name loads under today's. */
#define LUM_FORMER_FIELD(member, former_name) LUM_NOTE_(#member, 0, former_name, NULL, NULL, 0)
#define LUM_FORMER_NAME(former_name) LUM_NOTE_(NULL, 0, former_name, NULL, NULL, 0)
#define LUM_REMOVED_FIELD(former_name) LUM_NOTE_(NULL, LUM_FIELD_IS_REMOVED, former_name, NULL, NULL, 0)
#define LUM_INITIAL(...) LUM_NOTE_(NULL, 0, NULL, (__VA_ARGS__), NULL, 0)
#define LUM_MIGRATE(version, function) LUM_NOTE_(NULL, 0, NULL, NULL, function, version)

/* Notes for levels, as in LUM_ENUM_NAMES(state, "closed|open|locked"). See lumina-levels(7). */
#define LUM_ENUM_NAMES(member, names) LUM_NOTE_(#member, LUM_FIELD_NAMES_ENUM, names, NULL, NULL, 0)
#define LUM_FLAG_NAMES(member, names) LUM_NOTE_(#member, LUM_FIELD_NAMES_FLAGS, names, NULL, NULL, 0)
#define LUM_NODE_NAMES(member) LUM_NOTE_(#member, LUM_FIELD_NAMES_NODES, "", NULL, NULL, 0)

typedef enum lum_component_kind {
    LUM_KIND_COMPONENT = 0, /* entities have one or none; without fields it is a tag */
    LUM_KIND_SINGLETON = 1, /* the world has exactly one */
    LUM_KIND_EVENT = 2,
    LUM_KIND_BUFFER = 3, /* the element of buffers */
} lum_component_kind;

typedef struct lum_component_desc {
    size_t size;
    const char *name; /* what saves know it by; copied, as is the rest */
    lum_component_kind kind;
    size_t value_size;      /* at most 64 KiB */
    size_t value_alignment; /* at most 64 */
    const lum_field *fields;
    size_t field_count;
    size_t field_size;   /* sizeof(lum_field) */
    const void *mask;    /* if known, a value whose padding is zero, and none of whose scalars is */
    const void *initial; /* what a new value, and a field that a save lacks, starts as; default all zeroes */
} lum_component_desc;

/* Declaring the same type again gives the same handle. Returns the zero handle on failure. The world's thread, outside
 * any system. */
LUM_API lum_component lum_component_declare(lum_world *world, const lum_component_desc *desc);

/* Each takes the world, a struct's typedef name, and a LUM_FIELD for each member. */
#define LUM_COMPONENT(world, type, ...) LUM_DECLARE_(world, LUM_KIND_COMPONENT, type, __VA_ARGS__)
#define LUM_SINGLETON(world, type, ...) LUM_DECLARE_(world, LUM_KIND_SINGLETON, type, __VA_ARGS__)
#define LUM_EVENT_TYPE(world, type, ...) LUM_DECLARE_(world, LUM_KIND_EVENT, type, __VA_ARGS__)
#define LUM_BUFFER_TYPE(world, type, ...) LUM_DECLARE_(world, LUM_KIND_BUFFER, type, __VA_ARGS__)
#define LUM_TAG(world, tag_name) lum_component_declare(world, LUM_DESC(lum_component_desc, .name = tag_name))

/* Has loads drop the values of a type that is gone for good. Otherwise they stay in saves, for a build that has it. */
#define LUM_REMOVED_TYPE(world, type_name)                                                                            \
    lum_component_declare(world, LUM_DESC(lum_component_desc, .name = type_name,                                      \
                                          .fields = LUM_ARRAY_(lum_field, LUM_REMOVED_FIELD(NULL)), .field_count = 1, \
                                          .field_size = sizeof(lum_field)))

LUM_END_DECLS

/* The rest serves the macros. */

/* clang-format off */
#define LUM_MEMBER_(type, member) (((type *)0)->member)
#define LUM_TYPE_OF_(type, member) LUM_TYPE_OF_VALUE_(LUM_MEMBER_(type, member))
#define LUM_FIELD_(type, member, field_type, flags, nested, rank) \
    { #member, offsetof(type, member), sizeof LUM_MEMBER_(type, member), field_type, flags, nested, \
      __alignof__(LUM_MEMBER_(type, member)), NULL, NULL, NULL, 0, \
      LUM_DIMENSIONS_##rank##_(LUM_MEMBER_(type, member)) }
#define LUM_DIMENSIONS_0_(x) { 0, 0, 0 }
#define LUM_NOTE_(name, flags, former_name, initial, migrate, version) \
    { name, 0, 0, LUM_TYPE_UNKNOWN, LUM_FIELD_IS_NOTE | (flags), { 0 }, 0, former_name, initial, migrate, version, \
      { 0, 0, 0 } }
/* clang-format on */

#define LUM_DESCRIBE_(type_kind, type, ...)                                                             \
    .name = #type, .kind = type_kind, .value_size = sizeof(type), .value_alignment = __alignof__(type), \
    .fields = LUM_ARRAY_(lum_field, __VA_ARGS__), .field_count = LUM_LENGTH_(lum_field, __VA_ARGS__),   \
    .field_size = sizeof(lum_field)

/* In C the mask can be long, and as an argument of LUM_DESC it would take longer to compile. */
#ifdef __cplusplus
#define LUM_DECLARE_(world, kind, type, ...) \
    lum_component_declare(                   \
        world, LUM_DESC(lum_component_desc, LUM_DESCRIBE_(kind, type, __VA_ARGS__), .mask = LUM_MASK_(type)))
#else
#define LUM_DECLARE_(world, kind, type, ...)                                                                     \
    lum_component_declare(                                                                                       \
        world, (&(const lum_component_desc){ sizeof(lum_component_desc), LUM_DESCRIBE_(kind, type, __VA_ARGS__), \
                                             .mask = LUM_MASK_(type) }))
#endif

#define LUM_LONG_(sign) (sizeof(long) == 8 ? LUM_TYPE_##sign##64 : LUM_TYPE_##sign##32)

/* clang-format off */
#define LUM_EACH_TYPE_(X) \
    X(bool, LUM_TYPE_BOOL) X(char, LUM_TYPE_CHAR) X(float, LUM_TYPE_FLOAT) X(double, LUM_TYPE_DOUBLE) \
    X(signed char, LUM_TYPE_INT8) X(short, LUM_TYPE_INT16) X(int, LUM_TYPE_INT32) \
    X(long, LUM_LONG_(INT)) X(long long, LUM_TYPE_INT64) \
    X(unsigned char, LUM_TYPE_UINT8) X(unsigned short, LUM_TYPE_UINT16) X(unsigned, LUM_TYPE_UINT32) \
    X(unsigned long, LUM_LONG_(UINT)) X(unsigned long long, LUM_TYPE_UINT64) \
    X(lum_entity, LUM_TYPE_ENTITY) X(lum_buffer, LUM_TYPE_BUFFER) X(lum_asset, LUM_TYPE_ASSET) \
    X(lum_texture, LUM_TYPE_UINT64) X(lum_mesh, LUM_TYPE_UINT64) X(lum_material, LUM_TYPE_UINT64) \
    X(lum_peer, LUM_TYPE_UINT64) X(lum_node, LUM_TYPE_UINT64) X(lum_color, LUM_TYPE_VEC4) \
    X(lum_vec2, LUM_TYPE_VEC2) X(lum_vec3, LUM_TYPE_VEC3) X(lum_vec4, LUM_TYPE_VEC4) X(lum_quat, LUM_TYPE_QUAT)

#ifdef __cplusplus
template <typename T> constexpr lum_field_type lum_type_of_()
{
    using plain = typename std::conditional_t<std::is_enum<T>::value, std::underlying_type<T>,
                                              std::enable_if<true, T>>::type;
#define LUM_TYPE_CASE_(c_type, field_type) if (std::is_same<plain, c_type>::value) return field_type;
    LUM_EACH_TYPE_(LUM_TYPE_CASE_)
    return LUM_TYPE_UNKNOWN;
}
#define LUM_TYPE_OF_VALUE_(x) lum_type_of_<std::remove_all_extents_t<std::remove_reference_t<decltype(x)>>>()
#define LUM_DIMENSION_(x, n) std::extent<std::remove_reference_t<decltype(x)>, n>::value
#define LUM_DIMENSIONS_3_(x) { LUM_DIMENSION_(x, 0), LUM_DIMENSION_(x, 1), LUM_DIMENSION_(x, 2) }
#define LUM_DIMENSIONS_2_(x) LUM_DIMENSIONS_3_(x)
#else
#define LUM_TYPE_CASE_(c_type, field_type) c_type *: field_type, c_type (*)[]: field_type,
/* An array is what becomes a pointer, and is none. */
#define LUM_IS_ARRAY_(x) \
    (__builtin_classify_type(x) == __builtin_classify_type((char *)0) && \
     !__builtin_types_compatible_p(__typeof__(x), __typeof__((void)0, x)))
/* The first element of an array, or else `x` itself. */
#define LUM_FIRST_(x) (*__builtin_choose_expr(LUM_IS_ARRAY_(x), x, &x))
#define LUM_TYPE_OF_VALUE_(x) \
    _Generic(&LUM_FIRST_(LUM_FIRST_(x)), LUM_EACH_TYPE_(LUM_TYPE_CASE_) default: LUM_TYPE_UNKNOWN)
#define LUM_DIMENSION_(x) (LUM_IS_ARRAY_(x) * sizeof(x) / (sizeof LUM_FIRST_(x)))
/* Each takes five times as long to compile as the one before, and the last follows from the size. */
#define LUM_DIMENSIONS_2_(x) { LUM_DIMENSION_(x), LUM_DIMENSION_(LUM_FIRST_(x)), 0 }
#define LUM_DIMENSIONS_3_(x) \
    { LUM_DIMENSION_(x), LUM_DIMENSION_(LUM_FIRST_(x)), LUM_DIMENSION_(LUM_FIRST_(LUM_FIRST_(x))) }
#endif
/* clang-format on */

#endif
