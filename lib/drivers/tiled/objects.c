/* Reads the objects of a layer. An instance of a template is read over a copy of the template's object. */
#include "drivers/tiled/reader.h"

#include <string.h>

/* In Tiled's axes. */
typedef struct object {
    const char *name, *class_name;
    lum_map_shape shape;
    lum_vec2 size;
    float rotation, opacity;
    bool is_hidden;
    const lum_tiled_set *set; /* of a tile, or NULL */
    uint32_t tile, flips;     /* its place in that, and the flags of a lum_tile */
    const lum_vec2 *points;   /* in Lumina's axes */
    uint32_t point_count;
    const char *text;
    lum_tiled_properties properties;
} object;

static const object blank = { "", "", .opacity = 1 };

static bool parse_coordinate(const lum_tiled_input *in, lum_slice text, float *coordinate)
{
    double number;
    if (!lum_tiled_parse_number(in, text, &number) || fabs(number) > LUM_TILED_MAX_NUMBER)
        return false;
    *coordinate = (float)number;
    return true;
}

/* Takes the next of "x,y x,y". */
static lum_vec2 parse_point(lum_tiled *tiled, const json_t *json, const char **text)
{
    const char *x = *text + strspn(*text, LUM_TILED_SPACE), *comma = strchr(x, ',');
    const char *y = comma + 1 + strspn(comma + 1, LUM_TILED_SPACE);
    lum_vec2 point = { 0, 0 };
    *text = y + strcspn(y, LUM_TILED_SPACE);
    if (!parse_coordinate(&tiled->in, (lum_slice){ x, (size_t)(comma - x) }, &point.x) ||
        !parse_coordinate(&tiled->in, (lum_slice){ y, (size_t)(*text - y) }, &point.y))
        LUM_TILED_REFUSE(&tiled->in, json, "\"%.*s\" is not a point", (int)LUM_MIN(*text - x, 40), x);
    return point;
}

static void read_points(lum_tiled *tiled, const json_t *json, const char *key, object *own)
{
    lum_tiled_input *in = &tiled->in;
    const char *text = json_string_value(lum_tiled_get(json, key));
    const json_t *list = text ? NULL : lum_tiled_list(in, json, key);
    size_t count = json_array_size(list);
    for (const char *comma = text; comma && (comma = strchr(comma, ',')); comma++)
        count++;
    lum_vec2 *points = lum_tiled_within(in, json, count, LUM_TILED_MAX_COPIES, "points in one object")
                           ? lum_tiled_keep(in, count, sizeof *points)
                           : NULL;
    own->points = points;
    for (own->point_count = 0; points && own->point_count < count && lum_tiled_ok(in); own->point_count++)
        points[own->point_count] =
            lum_tiled_vector(tiled, text ? parse_point(tiled, json, &text)
                                         : lum_tiled_pair(in, json_array_get(list, own->point_count), "x", "y"));
    if (text && text[strspn(text, LUM_TILED_SPACE)])
        LUM_TILED_REFUSE(in, json, "\"%.40s\" is not a point", text + strspn(text, LUM_TILED_SPACE));
}

static void read_shape(lum_tiled *tiled, const json_t *json, object *own)
{
    lum_tiled_input *in = &tiled->in;
    const json_t *text = lum_tiled_child(in, json, "text");
    const bool is_polygon = lum_tiled_get(json, "polygon");
    if (is_polygon || lum_tiled_get(json, "polyline")) {
        own->shape = is_polygon ? LUM_MAP_POLYGON : LUM_MAP_POLYLINE;
        read_points(tiled, json, is_polygon ? "polygon" : "polyline", own);
    } else if (text) {
        own->shape = LUM_MAP_TEXT;
        own->text = lum_tiled_keep_text(in, lum_tiled_text(in, text, "text"));
    } else {
        own->shape = lum_tiled_flag(in, json, "ellipse", false)   ? LUM_MAP_ELLIPSE
                     : lum_tiled_flag(in, json, "capsule", false) ? LUM_MAP_CAPSULE
                     : lum_tiled_flag(in, json, "point", false)   ? LUM_MAP_POINT
                                                                  : own->shape;
    }
}

/* A template numbers the tiles of its one `set` from its own `first_gid`. With no set, the numbers are the map's. */
static void read_tile(lum_tiled *tiled, const json_t *json, const lum_tiled_set *set, uint32_t first_gid, object *own)
{
    const lum_tile tile = (lum_tile)lum_tiled_whole(&tiled->in, json, "gid", 0, UINT32_MAX);
    const uint32_t gid = tile & LUM_TILE_INDEX;
    if (!gid)
        return;
    if (!set && (set = lum_tiled_set_of(tiled, gid)))
        first_gid = set->first_gid;
    own->shape = LUM_MAP_TILE;
    own->tile = gid - first_gid;
    own->flips = tile & (LUM_TILE_FLIP_X | LUM_TILE_FLIP_Y);
    own->set = set && own->tile < set->tile_count && set->tiles[own->tile].type.image.id ? set : NULL;
    if (!own->set)
        LUM_TILED_WARN(&tiled->in, json, "no tile set has tile %u, so this object is not drawn", gid);
}

/* All but its tile. As in Tiled, an empty name, class or size leaves the template's. */
static void read_over(lum_tiled *tiled, const json_t *json, object *own)
{
    lum_tiled_input *in = &tiled->in;
    const char *name = lum_tiled_keep_text(in, lum_tiled_text(in, json, "name"));
    const char *class_name = lum_tiled_read_class(tiled, json);
    const lum_vec2 size = lum_tiled_pair(in, json, "width", "height");
    own->name = *name ? name : own->name;
    own->class_name = *class_name ? class_name : own->class_name;
    if (!lum_tiled_get(json, "template") || (size.x > 0 && size.y > 0))
        own->size = size;
    own->rotation = lum_tiled_number(in, json, "rotation", own->rotation);
    own->opacity = lum_clamp(lum_tiled_number(in, json, "opacity", own->opacity), 0, 1);
    own->is_hidden = !lum_tiled_flag(in, json, "visible", !own->is_hidden);
    own->properties = lum_tiled_override(tiled, own->properties, lum_tiled_read_properties(tiled, json));
    read_shape(tiled, json, own);
}

static void read_template(lum_tiled *tiled, const json_t *root, object *own)
{
    lum_tiled_input *in = &tiled->in;
    const json_t *json = lum_tiled_child(in, root, "object"), *reference = lum_tiled_child(in, root, "tileset");
    const uint32_t first_gid = reference ? (uint32_t)lum_tiled_whole(in, reference, "firstgid", 1, LUM_TILE_INDEX) : 0;
    if (!json)
        LUM_TILED_REFUSE(in, root, "the template has no object");
    else if (lum_tiled_get(json, "template"))
        LUM_TILED_REFUSE(in, json, "a template cannot be an instance of a template");
    *own = blank;
    read_over(tiled, json, own);
    read_tile(tiled, json, reference ? lum_tiled_open_tile_set(tiled, reference) : &(lum_tiled_set){ 0 }, first_gid,
              own);
}

/* A blank object if it has none, or after a failure. */
static const object *template_of(lum_tiled *tiled, const json_t *json)
{
    lum_tiled_input *in = &tiled->in;
    const char *path = lum_tiled_text(in, json, "template"), *referrer = in->file;
    const object *known = *path ? lum_tiled_recall(tiled->templates, path) : &blank;
    if (known)
        return known;
    lum_tiled_within(in, json, json_object_size(tiled->templates) + 1, LUM_TILED_MAX_FILES, "templates");
    object *own = lum_tiled_scratch(in, 1, sizeof *own);
    json_t *root = own ? lum_tiled_open(in, json, "template", "template") : NULL;
    if (root)
        read_template(tiled, root, own);
    json_decref(root);
    in->file = referrer;
    return root && lum_tiled_remember(in, tiled->templates, path, own) ? own : &blank;
}

static void bound_points(lum_map_outline *outline)
{
    lum_vec2 low = outline->point_count ? outline->points[0] : (lum_vec2){ 0, 0 }, high = low;
    for (const lum_vec2 *point = outline->points; point < outline->points + outline->point_count; point++) {
        low = (lum_vec2){ lum_min(low.x, point->x), lum_min(low.y, point->y) };
        high = (lum_vec2){ lum_max(high.x, point->x), lum_max(high.y, point->y) };
    }
    outline->component.center = (lum_vec2){ (low.x + high.x) / 2, (low.y + high.y) / 2 };
    outline->component.size = (lum_vec2){ high.x - low.x, high.y - low.y };
}

/* In an isometric map these lie along the grid, so a rectangle is a polygon, and the others have a skewed box. */
static void outline_box(lum_tiled *tiled, const object *own, lum_map_outline *outline)
{
    lum_map_object *component = &outline->component;
    const lum_vec2 x = lum_tiled_vector(tiled, (lum_vec2){ own->size.x, 0 });
    const lum_vec2 y = lum_tiled_vector(tiled, (lum_vec2){ 0, own->size.y });
    component->size = own->size;
    component->center = (lum_vec2){ own->size.x / 2, 0 - own->size.y / 2 };
    if (tiled->layout.orientation != LUM_TILES_ISOMETRIC || own->shape == LUM_MAP_TEXT)
        return;
    component->center = (lum_vec2){ (x.x + y.x) / 2, (x.y + y.y) / 2 };
    component->size = (lum_vec2){ sqrtf(x.x * x.x + y.x * y.x), sqrtf(x.y * x.y + y.y * y.y) };
    lum_vec2 *corners = own->shape == LUM_MAP_RECTANGLE ? lum_tiled_keep(&tiled->in, 4, sizeof *corners) : NULL;
    if (!corners)
        return;
    memcpy(corners, (const lum_vec2[]){ { 0, 0 }, x, { x.x + y.x, x.y + y.y }, y }, 4 * sizeof *corners);
    component->shape = LUM_MAP_POLYGON;
    outline->points = corners;
    outline->point_count = 4;
    bound_points(outline);
}

/* Only a tile map has animations, so it is one of a single cell. `corner` is the bottom left one of its box. */
static void add_animation(lum_tiled *tiled, const json_t *json, const object *own, uint32_t node, lum_vec2 corner,
                          const lum_tiled_look *look)
{
    const lum_tile_type still = lum_tiled_fit(own->set, own->tile, own->size);
    const uint32_t count = 2 + still.frame_count;
    lum_tile_type *types =
        lum_tiled_count_copies(tiled, json, count) ? lum_tiled_keep(&tiled->in, count, sizeof *types) : NULL;
    const lum_map_grid grid = { { .width = 1, .height = 1, .tile_size = still.size },
                                .types = types,
                                .type_count = count };
    lum_tile *cell = lum_tiled_add_grid(tiled, json, node, grid, look);
    if (!types || !cell)
        return;
    *cell = 1 | own->flips;
    types[1] = still;
    types[1].first_frame = 2;
    lum_tiled_fit_frames(own->set, own->tile, own->size, &types[2]);
    for (uint32_t i = 1; i < count; i++)
        types[i].offset = (lum_vec2){ types[i].offset.x + corner.x, types[i].offset.y + corner.y + still.size.y };
}

/* Tiled flips a tile within its box, and a sprite flips about its pivot. */
static void add_tile(lum_tiled *tiled, const json_t *json, object *own, uint32_t node, lum_tiled_look look,
                     lum_map_object *component)
{
    const lum_tiled_set *set = own->set;
    const lum_tile_type type = lum_tiled_fit(set, own->tile, own->size);
    own->size = (lum_vec2){ own->size.x != 0 ? own->size.x : (float)type.region.width,
                            own->size.y != 0 ? own->size.y : (float)type.region.height };
    const lum_vec2 corner = { 0 - set->anchor.x * own->size.x, (set->anchor.y - 1) * own->size.y };
    component->size = type.size;
    component->center =
        (lum_vec2){ corner.x + type.offset.x + type.size.x / 2, corner.y + type.offset.y + type.size.y / 2 };
    component->tile = set->first_gid ? (set->first_gid + own->tile) | own->flips : 0;
    look.tint.a *= own->opacity;
    look.flags |= own->is_hidden ? LUM_DRAW_HIDDEN : 0;
    const bool flips_x = own->flips & LUM_TILE_FLIP_X, flips_y = own->flips & LUM_TILE_FLIP_Y;
    const lum_vec2 shares = { component->center.x / type.size.x, component->center.y / type.size.y };
    const lum_sprite sprite = { type.image, .region = type.region, .size = type.size,
                                .pivot = { flips_x ? shares.x : 0 - shares.x, flips_y ? shares.y : 0 - shares.y },
                                .flags = (flips_x ? LUM_DRAW_FLIP_X : 0) | (flips_y ? LUM_DRAW_FLIP_Y : 0) };
    if (type.frame_count)
        add_animation(tiled, json, own, node, corner, &look);
    else
        lum_tiled_add_sprite(tiled, node, sprite, &look);
}

static void read_object(lum_tiled *tiled, const json_t *json, uint32_t parent, const lum_tiled_look *look)
{
    lum_tiled_input *in = &tiled->in;
    object own = *template_of(tiled, json);
    read_over(tiled, json, &own);
    read_tile(tiled, json, NULL, 0, &own);
    const uint32_t id = (uint32_t)lum_tiled_whole(in, json, "id", 0, UINT32_MAX);
    const lum_vec2 position = lum_tiled_position(tiled, lum_tiled_pair(in, json, "x", "y"));
    lum_map_outline *outline = lum_tiled_keep(in, 1, sizeof *outline);
    if (!outline)
        return;
    const uint32_t node = lum_tiled_add_node(tiled, own.name, parent, position, id ? LUM_MAP_OBJECT_KEY | id : 0);
    tiled->nodes[node].transform.rotation = in->task->turn(own.rotation);
    tiled->contents[node].object = outline;
    in->task->map->data.object_count++;
    outline->component = (lum_map_object){ own.shape, .id = id };
    if (own.shape == LUM_MAP_TILE && own.set) {
        const lum_tiled_tile *tile = &own.set->tiles[own.tile];
        own.class_name = *own.class_name || !tile->class_name ? own.class_name : tile->class_name;
        own.properties = lum_tiled_override(tiled, tile->properties, own.properties);
        add_tile(tiled, json, &own, node, *look, &outline->component);
    } else if (own.shape == LUM_MAP_POLYGON || own.shape == LUM_MAP_POLYLINE) {
        *outline = (lum_map_outline){ outline->component, own.points, .point_count = own.point_count };
        bound_points(outline);
    } else if (own.shape != LUM_MAP_POINT && own.shape != LUM_MAP_TILE) {
        outline->text = own.shape == LUM_MAP_TEXT ? own.text : NULL;
        outline_box(tiled, &own, outline);
    }
    lum_tiled_count_copies(tiled, json, outline->point_count + (outline->text ? strlen(outline->text) / 64 : 0));
    lum_tiled_give_properties(tiled, json, node, own.class_name, own.properties);
}

void lum_tiled_read_objects(lum_tiled *tiled, const json_t *layer, uint32_t node, lum_tiled_look look)
{
    lum_tiled_input *in = &tiled->in;
    const json_t *list = lum_tiled_list(in, layer, "objects");
    const bool is_top_down = lum_tiled_choice(in, layer, "draworder", "topdown|index") == 0;
    look.flags |= is_top_down ? LUM_DRAW_SORT_Y : 0;
    for (size_t i = 0; i < json_array_size(list) && lum_tiled_proceeds(in); i++)
        read_object(tiled, json_array_get(list, i), node, &look);
    if (lum_tiled_ok(in))
        (is_top_down ? lum_tiled_order_by_y : lum_tiled_order_by_index)(tiled, node + 1,
                                                                        in->task->map->model.node_count);
}
