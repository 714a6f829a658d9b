/* A window and its input, through GLFW, whose key codes are the same numbers as ours. */
#include "render/window_driver.h"

#define GLFW_INCLUDE_VULKAN
#include <GLFW/glfw3.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LUM_KEY_A == GLFW_KEY_A && LUM_KEY_F12 == GLFW_KEY_F12 && LUM_KEY_MENU == GLFW_KEY_LAST, "keys");
_Static_assert(LUM_PAD_BUTTONS == GLFW_GAMEPAD_BUTTON_LAST + 1, "buttons");
_Static_assert(LUM_MAX_JOYSTICKS == GLFW_JOYSTICK_LAST + 1, "joysticks");

struct lum_platform {
    GLFWwindow *window;
    lum_platform_listener *listener;
    void *data;
    lum_window_settings granted;
    int x, y, width, height; /* from before it took the whole screen */
    float points_per_unit;   /* of GLFW's screen coordinates, which are pixels under X11 and points under Wayland */
    float refresh_rate;
};

static const lum_driver_host *host;

static lum_status refuse(const char *otherwise)
{
    const char *cause = NULL;
    glfwGetError(&cause);
    return host->fail(LUM_ERROR_SYSTEM, "%s", cause ? cause : otherwise);
}

static void tell(GLFWwindow *window, lum_control_event event)
{
    const lum_platform *platform = glfwGetWindowUserPointer(window);
    platform->listener(platform->data, &event);
}

static void on_key(GLFWwindow *window, int key, int code, int action, int modifiers)
{
    (void)code, (void)modifiers;
    if (key != GLFW_KEY_UNKNOWN)
        tell(window, (lum_control_event){ action == GLFW_REPEAT ? LUM_CONTROL_REPEATED : LUM_CONTROL_CHANGED,
                                          (lum_control)key, .value = action == GLFW_RELEASE ? 0 : 1 });
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers)
{
    (void)modifiers;
    if (button <= LUM_MOUSE_FORWARD - LUM_MOUSE_LEFT)
        tell(window, (lum_control_event){ .control = (lum_control)(LUM_MOUSE_LEFT + button),
                                          .value = action == GLFW_PRESS ? 1 : 0 });
}

static void on_character(GLFWwindow *window, unsigned character)
{
    lum_control_event event = { .kind = LUM_TEXT_TYPED };
    const int last = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    for (int i = last; i > 0; i--, character >>= 6)
        event.text[i] = (char)(0x80 | (character & 0x3f));
    event.text[0] = (char)(last ? 0xff80u >> last | character : character);
    tell(window, event);
}

static void on_pointer(GLFWwindow *window, double x, double y)
{
    const float scale = ((const lum_platform *)glfwGetWindowUserPointer(window))->points_per_unit;
    tell(window, (lum_control_event){ .kind = LUM_POINTER_MOVED, .position = { (float)x * scale, (float)y * scale } });
}

static void on_wheel(GLFWwindow *window, double x, double y)
{
    tell(window, (lum_control_event){ .kind = LUM_WHEEL_TURNED, .motion = { (float)x, (float)y } });
}

/* The one that has the window's middle. */
static GLFWmonitor *monitor_of(GLFWwindow *window)
{
    int count, x, y, width, height;
    GLFWmonitor **monitors = glfwGetMonitors(&count);
    glfwGetWindowPos(window, &x, &y);
    glfwGetWindowSize(window, &width, &height);
    while (count-- > 1) {
        int left, top;
        const GLFWvidmode *mode = glfwGetVideoMode(monitors[count]);
        glfwGetMonitorPos(monitors[count], &left, &top);
        if (mode && (unsigned)(x + width / 2 - left) < (unsigned)mode->width &&
            (unsigned)(y + height / 2 - top) < (unsigned)mode->height)
            return monitors[count];
    }
    return glfwGetPrimaryMonitor();
}

/* That of the fastest monitor, since this only bounds the frame rate. */
static float find_refresh_rate(void)
{
    int count, rate = 0;
    for (GLFWmonitor **monitors = glfwGetMonitors(&count); count--;) {
        const GLFWvidmode *mode = glfwGetVideoMode(monitors[count]);
        rate = mode && mode->refreshRate > rate ? mode->refreshRate : rate;
    }
    return (float)rate;
}

static void set_fullscreen(lum_platform *platform, bool fullscreen)
{
    GLFWmonitor *monitor = fullscreen ? monitor_of(platform->window) : NULL;
    const GLFWvidmode *mode = monitor ? glfwGetVideoMode(monitor) : NULL;
    if (mode) {
        glfwGetWindowPos(platform->window, &platform->x, &platform->y);
        glfwGetWindowSize(platform->window, &platform->width, &platform->height);
        glfwSetWindowMonitor(platform->window, monitor, 0, 0, mode->width, mode->height, GLFW_DONT_CARE);
    } else if (glfwGetWindowMonitor(platform->window)) {
        glfwSetWindowMonitor(platform->window, NULL, platform->x, platform->y, platform->width, platform->height,
                             GLFW_DONT_CARE);
    }
}

static void grant(lum_platform *platform, const lum_window_settings *settings)
{
    GLFWwindow *window = platform->window;
    const lum_window_settings *before = &platform->granted;
    if (strcmp(settings->title, before->title) != 0)
        glfwSetWindowTitle(window, settings->title);
    if (settings->fullscreen != before->fullscreen)
        set_fullscreen(platform, settings->fullscreen);
    if (settings->resizes != before->resizes) {
        platform->width = (int)lroundf((float)settings->width / platform->points_per_unit);
        platform->height = (int)lroundf((float)settings->height / platform->points_per_unit);
        if (!settings->fullscreen)
            glfwSetWindowSize(window, platform->width, platform->height);
    }
    if (settings->captured != before->captured) {
        glfwSetInputMode(window, GLFW_CURSOR, settings->captured ? GLFW_CURSOR_DISABLED : GLFW_CURSOR_NORMAL);
        if (glfwRawMouseMotionSupported())
            glfwSetInputMode(window, GLFW_RAW_MOUSE_MOTION, settings->captured);
    }
    if (settings->minimizings != before->minimizings)
        glfwIconifyWindow(window);
    if (settings->restores != before->restores)
        glfwRestoreWindow(window);
    platform->granted = *settings;
}

static lum_pad read_pad(int index)
{
    GLFWgamepadstate state;
    if (!glfwGetGamepadState(index, &state))
        return (lum_pad){ 0 };
    lum_pad pad = { .is_connected = true };
    for (int button = 0; button < LUM_PAD_BUTTONS; button++)
        pad.buttons[button] = state.buttons[button] == GLFW_PRESS;
    for (int side = 0; side < 2; side++) {
        pad.sticks[side] = (lum_vec2){ state.axes[GLFW_GAMEPAD_AXIS_LEFT_X + 2 * side],
                                       state.axes[GLFW_GAMEPAD_AXIS_LEFT_Y + 2 * side] };
        pad.triggers[side] = (state.axes[GLFW_GAMEPAD_AXIS_LEFT_TRIGGER + side] + 1) / 2;
    }
    return pad;
}

/* Returns how many it has copied. */
static uint32_t copy_inputs(void *to, size_t room, const void *from, int count, size_t size)
{
    const size_t kept = (size_t)count < room / size ? (size_t)count : room / size;
    if (kept)
        memcpy(to, from, kept * size);
    return (uint32_t)kept;
}

/* Each of GLFW's calls may find that the device has gone, and free what the one before has returned. */
static bool read_joystick(lum_platform *platform, int index, lum_joystick *joystick)
{
    (void)platform;
    const char *name = glfwGetJoystickName(index);
    if (!name)
        return false;
    snprintf(joystick->name, sizeof joystick->name, "%s", name);
    int count;
    const float *axes = glfwGetJoystickAxes(index, &count);
    joystick->axis_count = copy_inputs(joystick->axes, sizeof joystick->axes, axes, count, sizeof *axes);
    const unsigned char *buttons = glfwGetJoystickButtons(index, &count);
    joystick->button_count = copy_inputs(joystick->buttons, sizeof joystick->buttons, buttons, count, sizeof *buttons);
    const unsigned char *hats = glfwGetJoystickHats(index, &count);
    joystick->hat_count = copy_inputs(joystick->hats, sizeof joystick->hats, hats, count, sizeof *hats);
    joystick->built_in = read_pad(index);
    const char *guid = glfwGetJoystickGUID(index);
    snprintf(joystick->guid, sizeof joystick->guid, "%s", guid ? guid : "");
    return guid;
}

static void measure(lum_platform *platform, lum_window_state *state)
{
    int width, height, units;
    glfwGetFramebufferSize(platform->window, &width, &height);
    glfwGetWindowSize(platform->window, &units, NULL);
    glfwGetWindowContentScale(platform->window, &state->scale, NULL);
    state->scale = state->scale >= 0.25f && state->scale <= 16 ? state->scale : 1;
    state->width = (uint32_t)width;
    state->height = (uint32_t)height;

    /* The two sizes may come from either side of a resize, so this only chooses the likelier of two ratios. */
    const float ratio = units > 0 ? (float)width / (float)units : 1;
    platform->points_per_unit = fabsf(ratio - state->scale) < fabsf(ratio - 1) ? 1 : 1 / state->scale;
}

static void pump(lum_platform *platform, const lum_window_settings *settings, lum_window_state *state)
{
    GLFWwindow *window = platform->window;
    grant(platform, settings);
    glfwPollEvents();
    *state = (lum_window_state){ .refresh_rate = platform->refresh_rate,
                                 .is_visible = glfwGetWindowAttrib(window, GLFW_VISIBLE) &&
                                               !glfwGetWindowAttrib(window, GLFW_ICONIFIED),
                                 .is_focused = glfwGetWindowAttrib(window, GLFW_FOCUSED),
                                 .is_fullscreen = glfwGetWindowMonitor(window),
                                 .is_closing = glfwWindowShouldClose(window) };
    measure(platform, state);
}

static void close_window(lum_platform *platform)
{
    glfwTerminate();
    host->release(platform);
}

static lum_platform *open_window(const lum_window_settings *settings, lum_platform_listener *listener, void *data)
{
    glfwInitHint(GLFW_JOYSTICK_HAT_BUTTONS, GLFW_FALSE);
    if (!glfwInit()) {
        if (getenv("DISPLAY") || getenv("WAYLAND_DISPLAY"))
            refuse("GLFW cannot start");
        else
            host->fail(LUM_ERROR_NOT_FOUND, "there is no display");
        return NULL;
    }
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
    lum_platform *platform = host->allocate(1, sizeof *platform, "the window");
    GLFWwindow *window =
        platform ? glfwCreateWindow((int)settings->width, (int)settings->height, settings->title, NULL, NULL) : NULL;
    if (!window) {
        if (platform)
            refuse("GLFW cannot make it");
        close_window(platform);
        return NULL;
    }
    *platform = (lum_platform){ window, listener, data, .granted.resizes = settings->resizes,
                                .refresh_rate = find_refresh_rate() };
    measure(platform, &(lum_window_state){ 0 });
    glfwSetWindowUserPointer(window, platform);
    glfwSetKeyCallback(window, on_key);
    glfwSetCharCallback(window, on_character);
    glfwSetMouseButtonCallback(window, on_button);
    glfwSetCursorPosCallback(window, on_pointer);
    glfwSetScrollCallback(window, on_wheel);
    return platform;
}

static const char *label_key(lum_platform *platform, lum_control key)
{
    (void)platform;
    return glfwGetKeyScancode((int)key) < 0 ? NULL : glfwGetKeyName((int)key, 0);
}

static const char *get_clipboard(lum_platform *platform)
{
    return glfwGetClipboardString(platform->window);
}

static void set_clipboard(lum_platform *platform, const char *text)
{
    glfwSetClipboardString(platform->window, text);
}

static const char *const *list_extensions(uint32_t *count)
{
    const char **extensions = glfwGetRequiredInstanceExtensions(count);
    if (!extensions)
        host->fail(LUM_ERROR_NOT_FOUND, "there is no Vulkan device that can draw to a window");
    return extensions;
}

static lum_status make_surface(void *platform, void *instance, void *surface)
{
    return glfwCreateWindowSurface(instance, ((lum_platform *)platform)->window, NULL, surface) == VK_SUCCESS
               ? LUM_OK
               : refuse("GLFW cannot make a surface");
}

static lum_status start(const lum_driver_host *given)
{
    host = given;
    return LUM_OK;
}

LUM_DRIVER_EXPORT const lum_platform_driver lum_driver_table = {
    .header = LUM_DRIVER_HEADER(lum_platform_driver, LUM_PLATFORM_VERSION, start),
    .open = open_window,
    .close = close_window,
    .pump = pump,
    .read_joystick = read_joystick,
    .label_key = label_key,
    .get_clipboard = get_clipboard,
    .set_clipboard = set_clipboard,
    .list_extensions = list_extensions,
    .make_surface = make_surface,
};
