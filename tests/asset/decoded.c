/* Decodes models from text, with no engine. */
#include "asset/decoded.h"

#include <stdio.h>
#include <stdlib.h>

char files_read[256];

static lum_status read_other(void *data, const char *reference, lum_bytes *bytes)
{
    const char *text = *(const char **)data;
    snprintf(strchr(files_read, '\0'), sizeof files_read - strlen(files_read), "%s|", reference);
    if (!text)
        return lum_fail(LUM_ERROR_NOT_FOUND, "there is no such file");
    *bytes = (lum_bytes){ strdup(text), strlen(text) };
    return LUM_OK;
}

const lum_model_data *try_to_decode(const char *text, const char *other)
{
    static lum_model_data *model;
    static bool is_capturing;
    needs_drivers("model");
    if (!is_capturing)
        capture_start();
    is_capturing = true;
    lum_model_free(model);
    *files_read = '\0';
    return model = lum_model_decode(text, strlen(text), &(lum_model_source){ "test", read_other, &other });
}

const lum_model_data *decoded(const char *text, const char *other, const char *warning)
{
    const lum_model_data *model = try_to_decode(text, other);
    REQUIRE_OK(STATUS_OF(model));
    const char *log = captured();
    if (warning)
        REQUIRE_CONTAINS(log, warning);
    else
        REQUIRE_TEXT(log, "");
    return model;
}
