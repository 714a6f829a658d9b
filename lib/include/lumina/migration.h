/* Reading a value that was saved at an earlier version of its type. See lum_saved_read(3). */
#ifndef LUMINA_MIGRATION_H
#define LUMINA_MIGRATION_H

#include <lumina/component.h>

LUM_BEGIN_DECLS

/* What a lum_migrate_function is given. It lasts until that returns. */
struct lum_saved_value {
    size_t size;
    lum_entity entity; /* whose component it is, or the zero handle */
    uint32_t version;  /* that it was saved at; 0 if the type had none */
};

/* How many scalars the saved field has: 3 for a vector, 16 for int[4][4], and 0 if there is no such field. `path` is
 * its name, or one such as "slots[2].count". */
LUM_API size_t lum_saved_count(const lum_saved_value *saved, const char *path);

/* Copies them, in the order that they had in memory, to `size` bytes of `type`, which must be room for exactly that
 * many. Numbers convert to another type if none changes. Neither call parks. */
LUM_API lum_status lum_saved_read(const lum_saved_value *saved, const char *path, lum_field_type type, void *values,
                                  size_t size);

/* The same, into a variable of a type that LUM_FIELD can infer. */
#define LUM_SAVED_READ(saved, path, variable) \
    lum_saved_read(saved, path, LUM_TYPE_OF_VALUE_(variable), &(variable), sizeof(variable))

LUM_END_DECLS

#endif
