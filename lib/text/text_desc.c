/* Checks a lum_text_desc. */
#include "text/text_desc.h"

#include "base/sized_struct.h"
#include "world/defaults.h"

#include <math.h>

static lum_status check_spans(const lum_text_desc *desc, const char *function)
{
    if (desc->span_count > LUM_MAX_TEXT_SPANS)
        return lum_fail(LUM_ERROR_INVALID, "%s: .span_count is %zu, and the limit is %d", function, desc->span_count,
                        LUM_MAX_TEXT_SPANS);
    if (desc->span_count && !desc->spans)
        return lum_fail(LUM_ERROR_INVALID, "%s: .spans is NULL, but .span_count is %zu", function, desc->span_count);
    for (size_t i = 0; i < desc->span_count; i++)
        if (desc->spans[i].end < desc->spans[i].start)
            return lum_fail(LUM_ERROR_INVALID, "%s: .spans[%zu] ends at %zu, before its start at %zu", function, i,
                            desc->spans[i].end, desc->spans[i].start);
    return LUM_OK;
}

lum_status lum_text_desc_read(lum_text_desc *own, const lum_text_desc *given, const char *function)
{
    if (lum_descriptor_read(own, sizeof *own, given, function) != LUM_OK ||
        lum_zeros_check(own->zeros, function) != LUM_OK)
        return LUM_ERROR_INVALID;
    if (!(own->font_size >= 0 && own->font_size <= LUM_MAX_FONT_SIZE))
        return lum_fail(LUM_ERROR_INVALID, "%s needs a .font_size of at most %d", function, LUM_MAX_FONT_SIZE);
    if (!(own->outline_width >= 0))
        return lum_fail(LUM_ERROR_INVALID, "%s: .outline_width is %g, and must be 0 or more", function,
                        own->outline_width);
    if ((unsigned)own->align > LUM_ALIGN_RIGHT)
        return lum_fail(LUM_ERROR_INVALID, "%s: .align is %d, which is no lum_text_align", function, own->align);
    own->font_size = own->font_size > 0 ? own->font_size : 16;
    own->wrap_width = own->wrap_width > 0 && own->wrap_width < INFINITY ? own->wrap_width : 0;
    own->outline_width = LUM_MIN(own->outline_width, own->font_size / 2);
    return check_spans(own, function);
}
