/* Describing the types that a world holds. One description serves hashing, saving and migration.
 * See lum_component_declare(3). */
#ifndef LUMINA_COMPONENT_H
#define LUMINA_COMPONENT_H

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
} lum_field_flags;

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
} lum_field;

#define LUM_FIELD(type, member) LUM_FIELD_(type, member, LUM_TYPE_OF_(type, member), 0, { 0 })
#define LUM_FIELD_AS(type, member, field_type) LUM_FIELD_(type, member, field_type, 0, { 0 })
#define LUM_FIELD_STRUCT(type, member, nested) LUM_FIELD_(type, member, LUM_TYPE_STRUCT, 0, nested)
#define LUM_FIELD_TRANSIENT(type, member) \
    LUM_FIELD_(type, member, LUM_TYPE_OF_(type, member), LUM_FIELD_IS_TRANSIENT, { 0 })

/* Notes, which go among the fields. What has been saved under a former name loads under today's. */
#define LUM_FORMER_FIELD(member, former_name) LUM_NOTE_(#member, former_name, NULL)
#define LUM_FORMER_NAME(former_name) LUM_NOTE_(NULL, former_name, NULL)
#define LUM_INITIAL(...) LUM_NOTE_(NULL, NULL, (__VA_ARGS__))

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
    const void *mask;    /* if known, a value whose padding is zero and whose other bytes are not */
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

LUM_END_DECLS

/* The rest serves the macros. */

/* clang-format off */
#define LUM_MEMBER_(type, member) (((type *)0)->member)
#define LUM_FIELD_(type, member, field_type, flags, nested) \
    { #member, offsetof(type, member), sizeof LUM_MEMBER_(type, member), field_type, flags, nested, \
      __alignof__(LUM_MEMBER_(type, member)), NULL, NULL }
#define LUM_NOTE_(name, former_name, initial) \
    { name, 0, 0, LUM_TYPE_UNKNOWN, LUM_FIELD_IS_NOTE, { 0 }, 0, former_name, initial }
/* clang-format on */

#define LUM_DECLARE_(world, type_kind, type, ...)                                                                      \
    lum_component_declare(world,                                                                                       \
                          LUM_DESC(lum_component_desc, .name = #type, .kind = type_kind, .value_size = sizeof(type),   \
                                   .value_alignment = __alignof__(type), .fields = LUM_ARRAY_(lum_field, __VA_ARGS__), \
                                   .field_count = LUM_LENGTH_(lum_field, __VA_ARGS__),                                 \
                                   .field_size = sizeof(lum_field), .mask = LUM_MASK_(type)))

#if !defined(__GNUC__) || __GNUC__ < 11 || defined(__clang__)
#define LUM_MASK_(type) NULL
#elif defined(__cplusplus)
/* Static, or a reloaded module would share the mask of its former self. */
template <typename T> static const void *lum_mask_of_()
{
    static __thread struct {
        alignas(T) char bytes[sizeof(T)];
    } mask;
    T *value = static_cast<T *>(__builtin_memset(&mask, 0xff, sizeof mask));
    __builtin_clear_padding(value);
    return value;
}
#define LUM_MASK_(type) lum_mask_of_<type>()
#else
#define LUM_MASK_(type)                                           \
    __extension__({                                               \
        static __thread type lum_mask_;                           \
        __builtin_memset((void *)&lum_mask_, 0xff, sizeof(type)); \
        __builtin_clear_padding(&lum_mask_);                      \
        &lum_mask_;                                               \
    })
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
    X(lum_peer, LUM_TYPE_UINT64) X(lum_color, LUM_TYPE_VEC4) \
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
#define LUM_TYPE_OF_(type, member) lum_type_of_<std::remove_all_extents_t<decltype(((type *)0)->member)>>()
#else
#define LUM_TYPE_CASE_(c_type, field_type) c_type *: field_type, c_type (*)[]: field_type,
/* The first element of an array, or else `x` itself. */
#define LUM_FIRST_(x) \
    (*__builtin_choose_expr(__builtin_types_compatible_p(__typeof__(x), __typeof__((void)0, x)), &x, x))
#define LUM_TYPE_OF_(type, member) \
    _Generic(&LUM_FIRST_(LUM_FIRST_(LUM_MEMBER_(type, member))), \
             LUM_EACH_TYPE_(LUM_TYPE_CASE_) default: LUM_TYPE_UNKNOWN)
#endif
/* clang-format on */

#endif
