/* Parses TMX, TSX and TX with expat, into the tree that the same file would have as JSON.
 *
 * An element becomes an object of its attributes, and a table says where that goes in its parent's. Any other element
 * is skipped with all that is in it. Nothing but the given text is ever read, and no entity can be declared. */
#include "drivers/tiled/document.h"

#include <expat.h>
#include <string.h>

typedef enum placement {
    MEMBER,  /* it is the value of `key` */
    ITEM,    /* it joins the array under `key` */
    MERGED,  /* its attributes and its children are its parent's */
    RENAMED, /* the same, but only the attributes of an image, under their names in JSON */
    MARK,    /* it only makes `key` true */
    VALUE,   /* its attribute `text_key` is the value of `key` */
    CELL,    /* its attribute `text_key` joins the array under `key` */
} placement;

typedef struct rule {
    const char *parents; /* each between spaces; NULL for any */
    const char *element;
    placement placement;
    const char *key;
    const char *text_key; /* that takes its text */
    const char *type;     /* that JSON would give it */
} rule;

static const rule rules[] = {
    { " data chunk ", "tile", CELL, "data", "gid", NULL },
    { " map ", "tileset", ITEM, "tilesets", NULL, NULL },
    { " map group ", "layer", ITEM, "layers", NULL, "tilelayer" },
    { " map group ", "objectgroup", ITEM, "layers", NULL, "objectgroup" },
    { " map group ", "imagelayer", ITEM, "layers", NULL, "imagelayer" },
    { " map group ", "group", ITEM, "layers", NULL, "group" },
    { " layer ", "data", MERGED, NULL, "data", NULL },
    { " data ", "chunk", ITEM, "chunks", "data", NULL },
    { " tileset tile imagelayer ", "image", RENAMED, NULL, NULL, NULL },
    { " image ", "data", MARK, "embedded", NULL, NULL },
    { " tileset ", "tileoffset", MEMBER, "tileoffset", NULL, NULL },
    { " tileset ", "tile", ITEM, "tiles", NULL, NULL },
    { " tile ", "objectgroup", MEMBER, "objectgroup", NULL, NULL },
    { " tile ", "animation", MERGED, NULL, NULL, NULL },
    { " animation ", "frame", ITEM, "animation", NULL, NULL },
    { " objectgroup ", "object", ITEM, "objects", NULL, NULL },
    { " object ", "ellipse", MARK, "ellipse", NULL, NULL },
    { " object ", "capsule", MARK, "capsule", NULL, NULL },
    { " object ", "point", MARK, "point", NULL, NULL },
    { " object ", "polygon", VALUE, "polygon", "points", NULL },
    { " object ", "polyline", VALUE, "polyline", "points", NULL },
    { " object ", "text", MEMBER, "text", "text", NULL },
    { " template ", "tileset", MEMBER, "tileset", NULL, NULL },
    { " template ", "object", MEMBER, "object", NULL, NULL },
    { NULL, "properties", MERGED, NULL, NULL, NULL },
    { " properties ", "property", ITEM, "properties", "value", NULL },
    { " property item ", "item", ITEM, "value", "value", NULL },
};

static const char *const image_keys[][2] = {
    { "source", "image" }, { "width", "imagewidth" }, { "height", "imageheight" }, { "trans", "transparentcolor" }
};

typedef struct open_element {
    const char *name;
    const char *text_key;
    json_t *object; /* NULL if it is skipped */
    bool has_children;
} open_element;

typedef struct conversion {
    lum_tiled_input *in;
    XML_Parser parser;
    json_t *root;
    open_element stack[LUM_MAX_JSON_DEPTH];
    uint32_t depth;
    uint64_t value_count;
    char *text; /* of the innermost element */
    size_t text_length, text_capacity;
} conversion;

static uint32_t line_of(const conversion *work)
{
    return (uint32_t)XML_GetCurrentLineNumber(work->parser);
}

static const rule *rule_for(const char *parent, const char *element)
{
    const size_t length = strlen(parent);
    for (const rule *next = rules; next < rules + LUM_COUNT_OF(rules); next++) {
        if (strcmp(next->element, element) != 0)
            continue;
        if (!next->parents)
            return next;
        for (const char *word = next->parents + 1; *word; word = strchr(word, ' ') + 1)
            if (strncmp(word, parent, length) == 0 && word[length] == ' ')
                return next;
    }
    return NULL;
}

static const char *attribute(const char **attributes, const char *name)
{
    while (*attributes && strcmp(*attributes, name) != 0)
        attributes += 2;
    return *attributes ? attributes[1] : NULL;
}

static void set_text(conversion *work, json_t *object, const char *key, const char *text)
{
    if (text)
        lum_tiled_put(work->in, object, key, json_string_nocheck(text));
}

static void set_attributes(conversion *work, json_t *object, const char **attributes)
{
    for (; *attributes; attributes += 2, work->value_count++)
        set_text(work, object, attributes[0], attributes[1]);
}

/* Returns NULL for want of memory. */
static json_t *make_object(conversion *work, const char **attributes, const char *type)
{
    json_t *object = json_object();
    set_attributes(work, object, attributes);
    set_text(work, object, "type", type);
    lum_tiled_put(work->in, object, LUM_TILED_LINE_KEY, json_integer(line_of(work)));
    return object;
}

/* Takes the reference to `item` in any case. */
static bool append(conversion *work, json_t *object, const char *key, json_t *item)
{
    if (!json_is_array(json_object_get(object, key)))
        lum_tiled_put(work->in, object, key, json_array());
    const bool is_added = json_array_append_new(json_object_get(object, key), item) == 0;
    return lum_tiled_ok(work->in) && (is_added || lum_decoder_lacks_memory(&work->in->decoder));
}

/* Returns the object that the element's children and text go to, or NULL. */
static json_t *place(conversion *work, const rule *how, json_t *parent, const char **attributes)
{
    const char *value = how->text_key ? attribute(attributes, how->text_key) : NULL;
    json_t *object = how->placement <= ITEM ? make_object(work, attributes, how->type) : NULL;
    switch (how->placement) {
    case MEMBER:
        return lum_tiled_put(work->in, parent, how->key, object) ? object : NULL;
    case ITEM:
        return append(work, parent, how->key, object) ? object : NULL;
    case MERGED:
        set_attributes(work, parent, attributes);
        if (how->text_key)
            lum_tiled_put(work->in, parent, LUM_TILED_DATA_LINE_KEY, json_integer(line_of(work)));
        return parent;
    case RENAMED:
        for (size_t i = 0; i < LUM_COUNT_OF(image_keys); i++)
            set_text(work, parent, image_keys[i][1], attribute(attributes, image_keys[i][0]));
        return parent;
    case MARK:
        lum_tiled_put(work->in, parent, how->key, json_true());
        break;
    case VALUE:
        set_text(work, parent, how->key, value ? value : "");
        break;
    case CELL:
        append(work, parent, how->key, value ? json_string_nocheck(value) : json_null());
        break;
    }
    return NULL;
}

static open_element open_root(conversion *work, const char *name, const char **attributes)
{
    static const char *const names[] = { "map", "tileset", "template" };
    work->root = make_object(work, attributes, name);
    for (size_t i = 0; i < LUM_COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return (open_element){ names[i], .object = work->root };
    return (open_element){ 0 };
}

static open_element open_child(conversion *work, open_element *parent, const char *name, const char **attributes)
{
    const rule *how = parent->object ? rule_for(parent->name, name) : NULL;
    parent->has_children = true;
    if (!how)
        return (open_element){ 0 };
    return (open_element){ how->element, how->text_key, .object = place(work, how, parent->object, attributes) };
}

/* expat may call a handler or two more after it has been stopped. */
static void stop_if_failed(const conversion *work)
{
    if (!lum_tiled_ok(work->in))
        XML_StopParser(work->parser, XML_FALSE);
}

static void start_element(void *data, const char *name, const char **attributes)
{
    conversion *work = data;
    if (work->depth == LUM_COUNT_OF(work->stack))
        lum_tiled_refuse_line(work->in, line_of(work), LUM_ERROR_LIMIT, "the XML nests past the limit of %d",
                              LUM_MAX_JSON_DEPTH);
    if (++work->value_count > LUM_MAX_JSON_VALUES)
        lum_tiled_refuse_line(work->in, line_of(work), LUM_ERROR_LIMIT,
                              "the XML passes the limit of %d elements and attributes", LUM_MAX_JSON_VALUES);
    if (lum_tiled_proceeds(work->in)) {
        work->stack[work->depth] = work->depth ? open_child(work, &work->stack[work->depth - 1], name, attributes)
                                               : open_root(work, name, attributes);
        work->depth++;
        work->text_length = 0;
    }
    stop_if_failed(work);
}

static bool takes_text(const conversion *work)
{
    const open_element *element = lum_tiled_ok(work->in) && work->depth ? &work->stack[work->depth - 1] : NULL;
    return element && element->object && element->text_key && !element->has_children;
}

static void add_text(void *data, const char *text, int length)
{
    conversion *work = data;
    lum_model_decoder *decoder = &work->in->decoder;
    const size_t needed = work->text_length + (size_t)length;
    if (!takes_text(work) || !length)
        return;
    if (needed > work->text_capacity) {
        char *grown = decoder->host->reallocate(work->text, 2, needed, "a map");
        if (!grown) {
            decoder->status = LUM_ERROR_NO_MEMORY;
            stop_if_failed(work);
            return;
        }
        work->text = grown;
        work->text_capacity = 2 * needed;
    }
    memcpy(work->text + work->text_length, text, (size_t)length);
    work->text_length = needed;
}

/* An attribute of the same name wins over the text. */
static void end_element(void *data, const char *name)
{
    (void)name;
    conversion *work = data;
    if (!lum_tiled_ok(work->in))
        return;
    const open_element *element = &work->stack[work->depth - 1];
    if (takes_text(work) && work->text_length && !json_object_get(element->object, element->text_key))
        lum_tiled_put(work->in, element->object, element->text_key,
                      json_stringn_nocheck(work->text, work->text_length));
    work->depth--;
    stop_if_failed(work);
}

/* Old versions of Tiled name a DTD, which is harmless. Declarations could make a small file expand without bound. */
static void check_doctype(void *data, const char *name, const char *system_id, const char *public_id, int has_subset)
{
    (void)name, (void)system_id, (void)public_id;
    conversion *work = data;
    if (has_subset)
        lum_tiled_refuse_line(work->in, line_of(work), LUM_ERROR_INVALID,
                              "a DOCTYPE with declarations, such as of entities, is not allowed");
    stop_if_failed(work);
}

json_t *lum_tiled_parse_xml(lum_tiled_input *in, lum_slice text)
{
    conversion work = { in, .parser = XML_ParserCreate(NULL) };
    if (!work.parser) {
        lum_decoder_lacks_memory(&in->decoder);
        return NULL;
    }
    XML_SetUserData(work.parser, &work);
    XML_SetElementHandler(work.parser, start_element, end_element);
    XML_SetCharacterDataHandler(work.parser, add_text);
    XML_SetStartDoctypeDeclHandler(work.parser, check_doctype);
    if (XML_Parse(work.parser, text.bytes, (int)text.size, XML_TRUE) != XML_STATUS_OK) {
        const enum XML_Error error = XML_GetErrorCode(work.parser);
        if (error == XML_ERROR_NO_MEMORY)
            lum_decoder_lacks_memory(&in->decoder);
        lum_tiled_refuse_line(in, line_of(&work), LUM_ERROR_INVALID, "the XML is damaged: %s",
                              error == XML_ERROR_NO_ELEMENTS ? "it ends too soon" : XML_ErrorString(error));
    }
    XML_ParserFree(work.parser);
    in->decoder.host->release(work.text);
    return work.root;
}
