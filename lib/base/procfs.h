/* Reads the small text files of /proc and /sys. A path is given as a format. */
#pragma once

#include <lumina/api.h>

/* Reads as much as fits, and ends it with a zero byte. Returns false if there was nothing to read. */
bool lum_kernel_text(char *text, size_t size, const char *path_format, ...) LUM_PRINTF(3, 4);

/* The number that the file begins with, or -1. */
long lum_kernel_number(const char *path_format, ...) LUM_PRINTF(1, 2);
