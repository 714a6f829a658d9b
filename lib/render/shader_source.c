/* Resolves a shader's includes, looks at its words, and appends it to one of ours.
 *
 * Each file is included once, however often it is named, and #line directives keep its name and its lines for the
 * compiler's errors. */
#include "render/shader_source.h"

#include "asset/shader_text.h"
#include "base/hash.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_FILES = 64,
    MAX_NESTING = 256, /* of brackets; the compiler's work grows faster than that */
};

static const char what[] = "a shader";

bool lum_glsl_print(lum_vector *glsl, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *room = lum_vector_push(glsl, size, what);
    if (room) {
        vsnprintf(room, size, format, again);
        glsl->length--;
    }
    va_end(again);
    va_end(arguments);
    return room;
}

size_t lum_glsl_name_length(const char *text)
{
    return *text >= '0' && *text <= '9'
               ? 0
               : strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
}

typedef struct gathering {
    lum_gpu_resources *library;
    lum_vector *text;
    const lum_source *files[MAX_FILES];
    size_t file_count, size;
    uint64_t revision;
    bool is_loading;
} gathering;

/* A failure leaves the text without its end, which is then an error of the shader's. */
static void mark_line(const gathering *work, const lum_source *file, uint32_t number)
{
    char name[256];
    snprintf(name, sizeof name, "%s", lum_version_name(file->version));
    for (char *at = name; *at; at++)
        *at = (char)(*at == '"' || *at == '\\' || (unsigned char)*at < ' ' ? '?' : *at);
    lum_glsl_print(work->text, "#line %u \"%s\"\n", number, name);
}

/* Returns why the file is left out, if that is a fault. */
static const char *add_file(gathering *work, const lum_source *file);

static void add_lines(gathering *work, const lum_source *file)
{
    lum_glsl_reader reader = { file->bytes->data, .end = file->bytes->data + file->bytes->size };
    size_t includes = 0;
    mark_line(work, file, 1);
    for (lum_glsl_line line; lum_glsl_read_line(&reader, &line);) {
        if (!line.include) {
            lum_glsl_print(work->text, "%.*s\n", line.is_version ? 0 : (int)line.length, line.text);
            continue;
        }
        const bool is_known = includes < lum_version_dependency_count(file->version);
        const uint64_t id = is_known ? lum_version_dependency(file->version, includes++).id : 0;
        const char *fault = add_file(work, lum_gpu_resources_find(work->library, id));
        mark_line(work, file, reader.line_number);
        if (fault)
            lum_glsl_print(work->text, "#error cannot include \"%.*s\": %s", (int)line.include_length, line.include,
                           fault);
        lum_glsl_print(work->text, "%s\n", reader.is_in_comment ? " /*" : "");
    }
}

static const char *add_file(gathering *work, const lum_source *file)
{
    work->is_loading |= file->is_loading;
    work->revision = lum_hash_step(work->revision, file->version ? file->version->serial : 0);
    if (!file->version || !file->bytes)
        return "it cannot be loaded";
    for (size_t i = 0; i < work->file_count; i++)
        if (work->files[i] == file)
            return NULL;
    if (work->file_count == MAX_FILES || file->bytes->size > LUM_MAX_SHADER_SIZE - work->size)
        return "a shader is limited to 64 files and 256 KiB in all";
    work->files[work->file_count++] = file;
    work->size += file->bytes->size;
    if (work->text)
        add_lines(work, file);
    for (size_t i = 0; !work->text && i < lum_version_dependency_count(file->version); i++)
        add_file(work, lum_gpu_resources_find(work->library, lum_version_dependency(file->version, i).id));
    return NULL;
}

uint64_t lum_shader_gather(lum_gpu_resources *library, lum_source *shader, lum_vector *text)
{
    gathering work = { library, .text = text };
    add_file(&work, shader);
    return work.is_loading ? 0 : work.revision | 1;
}

static const char *skip_comment(const char *at)
{
    const char *end = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
    if (end)
        return end + 2;
    return strncmp(at, "//", 2) == 0 || strncmp(at, "#line", 5) == 0 ? strchrnul(at, '\n') : at;
}

static bool is_word(const char *at, size_t length, const char *word)
{
    return length == strlen(word) && memcmp(at, word, length) == 0;
}

static void note_word(lum_shader_traits *traits, const char *at, size_t length, bool follows_void)
{
    traits->has_surface |= follows_void && is_word(at, length, "surface");
    traits->has_vertex |= follows_void && is_word(at, length, "vertex");
    traits->has_sprite |= follows_void && is_word(at, length, "sprite");
    traits->has_effect |= follows_void && is_word(at, length, "effect");
    traits->discards |= is_word(at, length, "discard");
    traits->reads_scene_color |= is_word(at, length, "lum_scene_color");
    traits->reads_scene_depth |= is_word(at, length, "lum_scene_depth");
}

lum_status lum_shader_examine(const char *text, lum_shader_traits *traits)
{
    *traits = (lum_shader_traits){ 0 };
    bool follows_void = false;
    int nesting = 0;
    for (const char *at = text, *next; *at; at = next) {
        const size_t length = lum_glsl_name_length(at);
        if ((next = skip_comment(at)) != at)
            continue;
        next = at + LUM_MAX(length, 1);
        nesting += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        if (nesting > MAX_NESTING)
            return lum_fail(LUM_ERROR_LIMIT, "its brackets nest deeper than %d, which is the limit", MAX_NESTING);
        if (length) {
            note_word(traits, at, length, follows_void);
            follows_void = is_word(at, length, "void");
        }
    }
    return LUM_OK;
}

/* One file has the functions of both stages, so the vertex shader needs stand-ins for what only fragments have. */
static const char fragment_stand_ins[] = "void lum_discard() {}\n"
                                         "#define discard lum_discard()\n"
                                         "#define dFdx(x) (x)\n"
                                         "#define dFdy(x) (x)\n"
                                         "#define fwidth(x) (x)\n"
                                         "#define gl_FragCoord vec4(0)\n"
                                         "#define gl_FrontFacing true\n";

lum_status lum_shader_compose(lum_shader_file file, const lum_shader_traits *traits, const char *declarations,
                              const char *text, lum_vector *source)
{
    const bool is_vertex = file == LUM_MESH_VERT;
    source->length = 0;
    return lum_glsl_print(source,
                          "#version 450\n#extension GL_GOOGLE_cpp_style_line_directive : require\n"
                          "#define LUM_CUSTOM\n%s%s#line 1 \"Lumina\"\n%s%s%s%s",
                          traits->has_vertex ? "#define LUM_MOVES_VERTICES\n" : "",
                          traits->has_surface ? "#define LUM_FILLS_SURFACE\n" : "", lum_built_in_glsl(file),
                          is_vertex ? fragment_stand_ins : "", declarations,
                          !is_vertex || traits->has_vertex ? text : "")
               ? LUM_OK
               : lum_error_status();
}
