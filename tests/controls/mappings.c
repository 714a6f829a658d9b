/* Gamepad mappings, as people and SDL write them. */
#include "controls/pad_mapping.h"
#include "log/capture.h"

#include <stdio.h>

#define GUID "03000000de280000ff11000001000000"

static lum_vector mappings;

static size_t parse(const char *text)
{
    mappings.length = 0;
    REQUIRE_OK(lum_pad_mappings_parse(&mappings, "db", text, strlen(text)));
    return LUM_ITEM_COUNT(&mappings, lum_pad_mapping);
}

static lum_pad read_as(const char *name, lum_joystick joystick)
{
    joystick.button_count = joystick.axis_count = 6;
    joystick.hat_count = 1;
    const lum_pad_mapping *mapping = lum_pad_mappings_find(&mappings, GUID, name);
    REQUIRE(mapping);
    return lum_pad_mapping_apply(mapping, &joystick);
}

/* The one that the joystick's first button presses. */
static lum_control first_button_of(const char *name)
{
    const lum_pad pad = read_as(name, (lum_joystick){ .buttons = { 1 } });
    for (int i = 0; i < LUM_PAD_BUTTONS; i++)
        if (pad.buttons[i])
            return LUM_PAD_A + i;
    return LUM_NO_CONTROL;
}

TEST(lines_as_people_have_them_are_read_without_a_word)
{
    capture_start();
    REQUIRE_EQUAL(
        parse("\xef\xbb\xbf# A comment, with: commas\r\n\r\n"
              "  03000000DE280000FF11000001000000 , Pad #1, x : b0 ,guide:,misc1:b5,paddle1:b4,touchpad:b3,"
              "sdk>=:29,type:xbox360,face:abxy,hint:!SDL_GAMECONTROLLER_USE_BUTTON_LABELS:=1,"
              "platform:Linux, # mine\r" GUID ",Pad,a:b0,b:nonsense,platform:Mac OS X,\n"
              "xinput,XInput Controller,a:b0,platform:Linux,\n4e696e74656e646f,Android,a:b0,platform:Android"),
        1);
    REQUIRE_EQUAL(first_button_of("Pad"), LUM_PAD_X);
    parse(GUID ",Pad,x:b0,hint:SDL_GAMECONTROLLER_USE_BUTTON_LABELS:=1");
    REQUIRE_EQUAL(first_button_of("Pad"), LUM_PAD_Y);
    REQUIRE_TEXT(captured(), "");
}

TEST(crc_chooses_among_the_lines_for_a_guid)
{
    parse("030079f6de280000ff11000001000000,Pad,a:b0\n" GUID ",Pad,b:b0,crc:36b8\n" GUID ",Pad,x:b0,crc:1234");
    REQUIRE_EQUAL(first_button_of("Microsoft X-Box 360 pad 0"), LUM_PAD_A);
    REQUIRE_EQUAL(first_button_of("Microsoft X-Box 360 pad 1"), LUM_PAD_B);
    REQUIRE_EQUAL(first_button_of("Another"), LUM_PAD_X);
    parse(GUID ",Pad,y:b0\n030079f6de280000ff11000001000000,Pad,a:b0");
    REQUIRE_EQUAL(first_button_of("Another"), LUM_PAD_Y);
}

TEST(halves_of_axes_hats_and_inverted_axes_are_mapped_and_missing_inputs_rest)
{
    parse(GUID ",Pad,leftx:a0~,-lefty:h0.1,+lefty:h0.4,-rightx:b1,righty:a9,dpup:-a1,dpdown:+a1,a:b99,"
               "lefttrigger:+a2,righttrigger:a3");
    lum_pad pad = read_as("Pad", (lum_joystick){ .axes = { 0, 0, 0, -1 } });
    REQUIRE(pad.sticks[0].x == 0 && pad.sticks[0].y == 0 && pad.sticks[1].x == 0 && pad.sticks[1].y == 0);
    REQUIRE(pad.triggers[0] == 0 && pad.triggers[1] == 0 && !memchr(pad.buttons, true, sizeof pad.buttons));
    pad = read_as("Pad", (lum_joystick){ .axes = { 0.5f, -1, 0.25f, 0.5f }, .buttons = { 0, 1 }, .hats = { 1 | 2 } });
    REQUIRE(pad.sticks[0].x == -0.5f && pad.sticks[0].y == -1 && pad.sticks[1].x == -1);
    REQUIRE(pad.triggers[0] == 0.25f && pad.triggers[1] == 0.75f);
    REQUIRE(pad.buttons[LUM_PAD_UP - LUM_PAD_A] && !pad.buttons[LUM_PAD_DOWN - LUM_PAD_A]);
}

TEST(bad_line_is_named_and_spoils_no_other)
{
    static char text[8192];
    char *end = text + sprintf(text,
                               "0300,Pad,a:b0\r\n" GUID ",Pad,a:c0\r\n" GUID ",Pad,lefttriger:a2\n" GUID
                               ",Pad,a=b0\n" GUID ",Pad\n" GUID ",Pad,dpup:h0\n" GUID ",%2100s,a:b0\n" GUID ",Pad",
                               "Pad");
    for (int i = 0; i <= LUM_MAX_PAD_ELEMENTS; i++)
        end = stpcpy(end, ",a:b0");
    strcpy(end, "\n1\n2\n3\n4\n5\n" GUID ",Pad,start:b0");
    capture_start();
    REQUIRE_EQUAL(parse(text), 1);
    REQUIRE_EQUAL(first_button_of("Pad"), LUM_PAD_START);
    const char *log = captured();
    REQUIRE_CONTAINS(log, "db:1: the mapping is ignored: it must begin with a GUID of 32 hexadecimal digits");
    REQUIRE_CONTAINS(log, "db:2: the mapping is ignored: a takes an input such as b3");
    REQUIRE_CONTAINS(log, "db:3: the mapping is ignored: there is no field \"lefttriger\"; did you mean lefttrigger?");
    REQUIRE_CONTAINS(log, "db:4: the mapping is ignored: \"a=b0\" is not NAME:INPUT");
    REQUIRE_CONTAINS(log, "db:5: the mapping is ignored: it maps nothing");
    REQUIRE_CONTAINS(log, "db:6: the mapping is ignored: dpup takes an input");
    REQUIRE_CONTAINS(log, "db:7: the mapping is ignored: it has more than 2047 bytes");
    REQUIRE_CONTAINS(log, "db:8: the mapping is ignored: a line maps at most 40 inputs");
    REQUIRE_CONTAINS(log, "db: 3 more mappings are ignored");
}
