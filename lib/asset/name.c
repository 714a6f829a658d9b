/* Joining paths, and undoing what exporters do to them. */
#include "asset/name.h"

#include "base/paths.h"
#include "base/value_parser.h"

#include <stdio.h>
#include <string.h>

typedef struct joining {
    char *name;
    size_t length;
    size_t floor; /* what ".." cannot take back: the first slash, or earlier ".." */
} joining;

static bool add_part(joining *joined, const char *part, size_t length)
{
    const bool up = length == 2 && part[0] == '.' && part[1] == '.';
    if (!length || (length == 1 && part[0] == '.'))
        return true;
    if (up && (joined->length > joined->floor || joined->name[0] == '/')) {
        while (joined->length > joined->floor && joined->name[--joined->length] != '/')
            continue;
        return true;
    }
    if (joined->length + length + 2 > LUM_NAME_SIZE)
        return false;
    if (joined->length && joined->name[joined->length - 1] != '/')
        joined->name[joined->length++] = '/';
    memcpy(joined->name + joined->length, part, length);
    joined->length += length;
    if (up)
        joined->floor = joined->length;
    return true;
}

static bool add_parts(joining *joined, const char *path)
{
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (!add_part(joined, path, length))
            return false;
    }
    return true;
}

lum_status lum_name_join(char name[LUM_NAME_SIZE], const char *folder, const char *path)
{
    if (!*path)
        return lum_fail(LUM_ERROR_INVALID, "an asset's path cannot be empty");
    folder = *path == '/' ? "/" : folder;
    joining joined = { name, *folder == '/', *folder == '/' };
    name[0] = *folder == '/' ? '/' : '.';
    if (!add_parts(&joined, folder) || !add_parts(&joined, path))
        return lum_fail(LUM_ERROR_LIMIT, "the path \"%.64s...\" is past the limit of %d bytes", path,
                        LUM_NAME_SIZE - 1);
    if (!joined.length)
        name[joined.length++] = '.';
    name[joined.length] = '\0';
    return LUM_OK;
}

void lum_name_cut_to_folder(char *name)
{
    char *slash = strrchr(name, '/');
    *(!slash ? name : slash == name ? name + 1 : slash) = '\0';
}

static int hex_digit(char digit)
{
    digit = lum_fold_case(digit);
    return digit >= '0' && digit <= '9' ? digit - '0' : digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

/* Returns whether it decoded anything. */
static bool decode_percents(char *text)
{
    const char *from = text;
    for (; *from; from++) {
        const int high = *from == '%' ? hex_digit(from[1]) : -1, low = high < 0 ? -1 : hex_digit(from[2]);
        const bool escape = low >= 0 && (high || low);
        *text++ = escape ? (char)(high * 16 + low) : *from;
        from += escape ? 2 : 0;
    }
    *text = '\0';
    return from != text;
}

bool lum_name_spell(char name[LUM_NAME_SIZE], const char *referrer, const char *reference, int spelling)
{
    enum {
        DECODED,
        LITERAL,
        BESIDE /* a full path on the artist's machine, whose file was then put beside the model */
    };
    char folder[LUM_NAME_SIZE], path[LUM_NAME_SIZE];
    reference += strncmp(reference, "file://", 7) == 0 ? 7 : 0;
    if (snprintf(path, sizeof path, "%s", reference) >= LUM_NAME_SIZE)
        return false;
    const bool encoded = decode_percents(path);
    if (spelling == LITERAL)
        snprintf(path, sizeof path, "%s", reference);
    for (char *backslash = path; (backslash = strchr(backslash, '\\'));)
        *backslash = '/';

    const bool on_drive = path[0] && path[1] == ':' && path[2] == '/';
    if (spelling == BESIDE ? !on_drive && path[0] != '/' : on_drive || (spelling == LITERAL && !encoded))
        return false;
    snprintf(folder, sizeof folder, "%s", referrer);
    lum_name_cut_to_folder(folder);
    return lum_name_join(name, folder, spelling == BESIDE ? lum_base_name(path) : path) == LUM_OK;
}

bool lum_name_is_within(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (length == 1 || path[length] == '/' || !path[length]);
}

bool lum_name_same_but_for_case(const char *a, const char *b)
{
    for (; *a && lum_fold_case(*a) == lum_fold_case(*b); a++)
        b++;
    return !*a && !*b;
}

bool lum_name_has_extension(const char *name, const char *extension)
{
    const size_t length = strlen(name), tail = strlen(extension);
    return length > tail && name[length - tail - 1] == '.' &&
           lum_name_same_but_for_case(name + length - tail, extension);
}
