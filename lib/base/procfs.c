/* Reads the kernel's small text files, without allocating. */
#include "base/procfs.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

LUM_PRINTF(3, 0) static bool read_text(char *text, size_t size, const char *path_format, va_list arguments)
{
    char path[PATH_MAX];
    if ((size_t)vsnprintf(path, sizeof path, path_format, arguments) >= sizeof path)
        return false;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const ssize_t length = read(file, text, size - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool lum_kernel_text(char *text, size_t size, const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    const bool found = read_text(text, size, path_format, arguments);
    va_end(arguments);
    return found;
}

long lum_kernel_number(const char *path_format, ...)
{
    char text[32], *end = text;
    va_list arguments;
    va_start(arguments, path_format);
    const long number = read_text(text, sizeof text, path_format, arguments) ? strtol(text, &end, 10) : -1;
    va_end(arguments);
    return end == text ? -1 : number;
}
