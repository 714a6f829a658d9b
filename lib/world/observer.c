/* Names the cause of a change. */
#include "world/observer.h"

void lum_cause_describe(const lum_cause *cause, lum_text *text)
{
    static const char article[] = "the ";
    if (cause->kind == LUM_CAUSE_ENGINE) {
        const bool has_article = strncmp(cause->name, article, strlen(article)) == 0;
        lum_text_add_string(text, cause->name + (has_article ? strlen(article) : 0));
        return;
    }
    lum_text_add_string(text, cause->kind == LUM_CAUSE_COMMAND   ? "command \""
                              : cause->kind == LUM_CAUSE_HANDLER ? "handler \""
                                                                 : "system \"");
    lum_text_add_terminal(text, cause->name, strlen(cause->name));
    lum_text_add_string(text, cause->kind == LUM_CAUSE_DEFERRED ? "\" (deferred)" : "\"");
}
