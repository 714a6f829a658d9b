/* Translates the paths of fields between builds. A nested struct's renamings are copied into each type that holds it,
 * so that takes one pass. */
#include "world/former_names.h"

#include "base/hash.h"
#include "base/status.h"

#include <stdio.h>

static lum_status add_renaming(lum_type *type, const char *prefix, const char *former, const char *current)
{
    if (LUM_ITEM_COUNT(&type->renamings, lum_renaming) == LUM_MAX_LEAVES)
        return lum_fail(LUM_ERROR_LIMIT, "%s is past the limit of %d former names of fields, nested ones included",
                        type->name, LUM_MAX_LEAVES);
    lum_renaming *renaming = LUM_PUSH(&type->renamings, lum_renaming, "a type");
    if (!renaming)
        return lum_error_status();
    if (snprintf(renaming->former, sizeof renaming->former, "%s%s", prefix, former) > LUM_MAX_PATH_LENGTH ||
        snprintf(renaming->current, sizeof renaming->current, "%s%s", *current ? prefix : "", current) >
            LUM_MAX_PATH_LENGTH)
        return lum_fail(LUM_ERROR_LIMIT, "a name of %s.%s is past the limit of %d bytes", type->name,
                        *current ? current : former, LUM_MAX_PATH_LENGTH);
    return LUM_OK;
}

lum_status lum_former_add(lum_type *type, const char *field, const char *former_name)
{
    if (field)
        return add_renaming(type, "", former_name, field);
    const uint64_t hash = lum_hash_string(former_name);
    return lum_vector_append(&type->former_hashes, &hash, sizeof hash, "a type") ? LUM_OK : lum_error_status();
}

lum_status lum_former_remove(lum_type *type, const char *former_name)
{
    return add_renaming(type, "", former_name, "");
}

lum_status lum_former_inherit(lum_type *type, const char *prefix, const lum_type *nested)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&nested->renamings, lum_renaming); i++) {
        const lum_renaming *inner = &LUM_ITEMS(&nested->renamings, lum_renaming)[i];
        if (add_renaming(type, prefix, inner->former, inner->current) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

/* What follows `field` in `path`, or NULL if that is not the field or a part of it. */
static const char *rest_of(const char *path, const char *field)
{
    const size_t length = strlen(field);
    return strncmp(path, field, length) == 0 && strchr(".[", path[length]) ? path + length : NULL;
}

bool lum_type_has_field(const lum_type *type, const char *field)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&type->leaves, lum_leaf); i++)
        if (rest_of(LUM_ITEMS(&type->leaves, lum_leaf)[i].path, field))
            return true;
    return false;
}

lum_status lum_former_check(const lum_type *type)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&type->renamings, lum_renaming); i++) {
        const lum_renaming *renaming = &LUM_ITEMS(&type->renamings, lum_renaming)[i];
        if (!*renaming->current && lum_type_has_field(type, renaming->former))
            return lum_fail(LUM_ERROR_INVALID, "%s.%s cannot have been removed, since it is still a field", type->name,
                            renaming->former);
        if (*renaming->current && !lum_type_has_field(type, renaming->current))
            return lum_fail(LUM_ERROR_INVALID, "%s has no saved field %s, which it gives a former name", type->name,
                            renaming->current);
        if (lum_type_has_field(type, renaming->former))
            return lum_fail(LUM_ERROR_INVALID, "%s.%s cannot have been called %s, since another field still is",
                            type->name, renaming->current, renaming->former);
    }
    return LUM_OK;
}

bool lum_former_is_name(const lum_type *type, uint64_t hash, uint64_t mask)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&type->former_hashes, uint64_t); i++)
        if (!((LUM_ITEMS(&type->former_hashes, uint64_t)[i] ^ hash) & mask))
            return true;
    return false;
}

/* The outer renamings come first, so they have been reversed by the time that an inner one needs its prefix. */
lum_status lum_former_reverse(const lum_type *saved, const lum_type *type, lum_vector *renamings)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&saved->renamings, lum_renaming); i++) {
        const lum_renaming *later = &LUM_ITEMS(&saved->renamings, lum_renaming)[i];
        lum_renaming back;
        memcpy(back.former, later->current, sizeof back.former);
        memcpy(back.current, later->former, sizeof back.current);
        lum_former_translate(renamings, back.former);
        lum_former_translate(renamings, back.current);
        if (lum_former_translate(&type->renamings, back.current) && !lum_type_has_field(type, back.former) &&
            lum_type_has_field(type, back.current) && !lum_type_has_field(saved, later->former) &&
            !lum_vector_append(renamings, &back, sizeof back, "saved state"))
            return lum_error_status();
    }
    return LUM_OK;
}

bool lum_former_translate(const lum_vector *renamings, char path[LUM_MAX_PATH_LENGTH + 1])
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(renamings, lum_renaming); i++) {
        const lum_renaming *renaming = &LUM_ITEMS(renamings, lum_renaming)[i];
        const char *rest = rest_of(path, renaming->former);
        const size_t length = rest ? strlen(renaming->current) : 0;
        if (rest && !length)
            return false;
        if (rest && length + strlen(rest) <= LUM_MAX_PATH_LENGTH) {
            memmove(path + length, rest, strlen(rest) + 1);
            memcpy(path, renaming->current, length);
        }
    }
    return true;
}
