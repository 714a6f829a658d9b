/* Freeing what a packet holds. */
#include "render/frame_packet.h"

#include <stdlib.h>

void lum_canvas_free(lum_canvas *canvas)
{
    lum_vector_free(&canvas->lines);
    lum_vector_free(&canvas->notes);
    lum_vector_free(&canvas->spans);
    lum_vector_free(&canvas->text);
}

void lum_made_list_free(lum_vector *made)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(made, lum_made); i++)
        free(LUM_ITEMS(made, lum_made)[i].value);
    lum_vector_free(made);
}

void lum_screenshot_requests_free(lum_vector *requests)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(requests, lum_screenshot_request); i++)
        free(LUM_ITEMS(requests, lum_screenshot_request)[i].path);
    lum_vector_free(requests);
}

void lum_packet_clear(lum_packet *packet, lum_block_pool *pool)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&packet->changes, lum_block_change); i++)
        lum_block_give_back(pool, LUM_ITEMS(&packet->changes, lum_block_change)[i].block);
    lum_vector_free(&packet->changes);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&packet->seen_maps, lum_seen_map); i++) {
        lum_chunk_grid_release(LUM_ITEMS(&packet->seen_maps, lum_seen_map)[i].grid);
        lum_tileset_release(LUM_ITEMS(&packet->seen_maps, lum_seen_map)[i].set);
    }
    lum_vector_free(&packet->seen_maps);
    lum_made_list_free(&packet->made);
    lum_screenshot_requests_free(&packet->screenshots);
    lum_vector_free(&packet->setting.cameras);
    lum_vector_free(&packet->setting.lights);
    lum_vector_free(&packet->setting.effects);
    lum_vector_free(&packet->setting.emitters);
    lum_vector_free(&packet->setting.tile_maps);
    lum_vector_free(&packet->setting.parameter_sections);
    lum_canvas_free(&packet->canvas);
    lum_vector_free(&packet->ui.vertices);
    lum_vector_free(&packet->ui.indices);
    lum_vector_free(&packet->ui.commands);
    *packet = (lum_packet){ 0 };
}
