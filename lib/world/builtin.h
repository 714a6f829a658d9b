/* Macros for describing the built-in types.
 *
 * Describes a built-in type, for lum_world_declare_builtin. `first_value` may be NULL. */
#pragma once

#include <lumina/component.h>

#define LUM_BUILTIN_NAMED(type, type_name, type_kind, first_value, ...)                            \
    LUM_DESC(lum_component_desc, .name = type_name, .kind = type_kind, .value_size = sizeof(type), \
             .value_alignment = _Alignof(type), .fields = LUM_ARRAY_(lum_field, __VA_ARGS__),      \
             .field_count = LUM_LENGTH_(lum_field, __VA_ARGS__), .field_size = sizeof(lum_field),  \
             .initial = first_value)

#define LUM_BUILTIN(type, type_kind, first_value, ...) \
    LUM_BUILTIN_NAMED(type, #type, type_kind, first_value, __VA_ARGS__)
