/* Turns a sprite's frames. */
#include "animation/animation.h"
#include "animation/playhead.h"
#include "base/compiler.h"

static lum_status check(const lum_flipbook *book)
{
    if (!book->frame_count || !book->cell.width || !book->cell.height)
        return lum_fail(LUM_ERROR_INVALID, "its flipbook needs a .frame_count, and a .cell with a width and a height");
    if (!(book->rate >= 0 && book->rate <= 10000))
        return lum_fail(LUM_ERROR_INVALID, "its flipbook's .rate is %g; the limits are 0 and 10,000", book->rate);
    return lum_playhead_check(&book->playhead);
}

static lum_status show_frame(const lum_flipbook *book, uint64_t frame, lum_sprite *sprite)
{
    const lum_rectangle cell = book->cell;
    const uint64_t x = cell.x + cell.width * (book->columns ? frame % book->columns : frame);
    const uint64_t y = cell.y + cell.height * (book->columns ? frame / book->columns : 0);
    if (x > UINT16_MAX || y > UINT16_MAX)
        return lum_fail(LUM_ERROR_INVALID, "its flipbook's frame %llu lies outside any image",
                        (unsigned long long)frame);
    sprite->region = (lum_rectangle){ (uint16_t)x, (uint16_t)y, cell.width, cell.height };
    return LUM_OK;
}

/* At a rate of zero any time falls in the first frame, and the playhead waits. */
static lum_status advance(lum_world *world, lum_entity entity, lum_flipbook *book)
{
    if (book->rate == 0) {
        book->playhead.advance = 0;
        return LUM_OK;
    }
    return lum_playhead_advance(&book->playhead, book->frame_count / (double)book->rate, world->schedule.step, world,
                                &(lum_animation_event){ .entity = entity, .clip = book->first_frame });
}

static lum_status take_turn(lum_world *world, lum_entity entity, lum_flipbook *book, lum_sprite *sprite)
{
    if (check(book) != LUM_OK || advance(world, entity, book) != LUM_OK)
        return lum_animation_refuse(world, entity);
    const uint64_t frame = LUM_MIN((uint64_t)(book->playhead.time * book->rate + 1e-6), book->frame_count - 1);
    return show_frame(book, book->first_frame + frame, sprite) == LUM_OK ? LUM_OK : lum_animation_refuse(world, entity);
}

lum_status lum_flipbooks_run(lum_batch *batch)
{
    lum_flipbook *books = lum_batch_write(batch, LUM_FLIPBOOK);
    lum_sprite *sprites = lum_batch_write(batch, LUM_SPRITE);
    bool failed = false;
    for (size_t i = 0; i < batch->count; i++)
        failed |= take_turn(batch->world, batch->entities[i], &books[i], &sprites[i]) != LUM_OK;
    return failed ? lum_error_status() : LUM_OK;
}
