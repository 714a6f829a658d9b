/* The debug UI's widgets, through Dear ImGui. */
#include "ui/ui_driver.h"

#include <imgui.h>

#include <algorithm>
#include <climits>

static_assert(sizeof(ImDrawVert) == sizeof(lum_gpu_ui_vertex) && sizeof(ImDrawIdx) == sizeof(uint16_t), "layouts");

namespace
{

constexpr uint32_t deepest_bar = 3;

lum_image_data open_context(float scale)
{
    ImGui::CreateContext();
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = io.LogFilename = nullptr;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
    ImGui::GetStyle().ScaleAllSizes(scale);

    /* Blending is by light, where this much of a bright scene is about what ImGui's own alpha lets through. */
    ImGui::GetStyle().Colors[ImGuiCol_WindowBg].w = 0.985f;

    ImFontConfig font;
    font.SizePixels = 13 * std::max(roundf(scale), 1.0f);
    font.OversampleH = 1;
    font.PixelSnapH = true;
    io.Fonts->AddFontDefault(&font);
    unsigned char *pixels;
    int width, height;
    io.Fonts->GetTexDataAsRGBA32(&pixels, &width, &height);
    return { sizeof(lum_image_data), static_cast<uint32_t>(width), static_cast<uint32_t>(height), pixels,
             LUM_PIXEL_RGBA8 };
}

bool begin_frame(const lum_toolkit_input *input)
{
    ImGuiIO &io = ImGui::GetIO();
    io.DisplaySize = { input->size.x, input->size.y };
    io.DeltaTime = std::max(input->dt, 1e-6f);
    io.MousePos = { input->pointer.x, input->pointer.y };
    io.MouseWheelH = input->wheel.x;
    io.MouseWheel = input->wheel.y;
    std::copy_n(input->buttons, LUM_TOOLKIT_BUTTONS, io.MouseDown);
    ImGui::NewFrame();
    return io.WantCaptureMouse;
}

bool hand_over(const ImDrawList *list, const lum_toolkit_sink *sink)
{
    bool whole = sink->add_list(sink->data, reinterpret_cast<const lum_gpu_ui_vertex *>(list->VtxBuffer.Data),
                                static_cast<size_t>(list->VtxBuffer.Size), list->IdxBuffer.Data,
                                static_cast<size_t>(list->IdxBuffer.Size));
    for (const ImDrawCmd &piece : list->CmdBuffer)
        whole = whole && sink->add_piece(sink->data, piece.VtxOffset, piece.IdxOffset, piece.ElemCount,
                                         { piece.ClipRect.x, piece.ClipRect.y, piece.ClipRect.z, piece.ClipRect.w });
    return whole;
}

bool end_frame(const lum_toolkit_sink *sink)
{
    ImGui::Render();
    const ImDrawData *all = ImGui::GetDrawData();
    bool whole = true;
    for (int i = 0; whole && i < all->CmdListsCount; i++)
        whole = hand_over(all->CmdLists[i], sink);
    return whole;
}

bool begin_panel(const char *title, const lum_vec4 *place)
{
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    if (place) {
        ImGui::SetNextWindowPos({ place->x * size.x, place->y * size.y }, ImGuiCond_FirstUseEver);
        ImGui::SetNextWindowSize({ place->z * size.x, place->w * size.y }, ImGuiCond_FirstUseEver);
    }
    return ImGui::Begin(title, nullptr,
                        place ? ImGuiWindowFlags_HorizontalScrollbar : ImGuiWindowFlags_AlwaysAutoResize);
}

void draw_bar(const lum_toolkit_bar &bar, ImVec2 corner, float width, float row)
{
    const float top = corner.y + static_cast<float>(bar.lane * deepest_bar + bar.depth) * row;
    const ImVec2 from = { corner.x + bar.begin * width, top };
    const ImVec2 to = { std::max(corner.x + bar.end * width, from.x + 1), top + row - 1 };
    const ImVec4 clip = { from.x, from.y, to.x, to.y };
    ImDrawList *list = ImGui::GetWindowDrawList();
    list->AddRectFilled(from, to, bar.color);
    if (to.x - from.x > row)
        list->AddText(nullptr, 0, from, IM_COL32_BLACK, bar.label, nullptr, 0, &clip);
    if (ImGui::IsWindowHovered() && ImGui::IsMouseHoveringRect(from, to))
        ImGui::SetTooltip("%s", bar.label);
}

void flame_chart(const char *const *lanes, size_t lane_count, const lum_toolkit_bar *bars, size_t count)
{
    const float row = ImGui::GetTextLineHeight() + 1, margin = 7 * row;
    const float width = std::max(ImGui::GetContentRegionAvail().x - margin, 1.0f);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    for (size_t lane = 0; lane < lane_count; lane++)
        ImGui::GetWindowDrawList()->AddText({ corner.x, corner.y + static_cast<float>(lane * deepest_bar) * row },
                                            IM_COL32_WHITE, lanes[lane]);
    for (size_t i = 0; i < count; i++)
        if (bars[i].depth < deepest_bar)
            draw_bar(bars[i], { corner.x + margin, corner.y }, width, row);
    ImGui::Dummy({ margin + width, static_cast<float>(lane_count * deepest_bar) * row });
}

size_t list(size_t count, lum_toolkit_labeller *labeller, void *data)
{
    size_t clicked = SIZE_MAX;
    ImGui::BeginChild("list", { 0, 8 * ImGui::GetTextLineHeightWithSpacing() }, true);
    ImGuiListClipper clipper;
    for (clipper.Begin(static_cast<int>(std::min<size_t>(count, INT_MAX))); clipper.Step();) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; i++) {
            char label[256];
            labeller(data, static_cast<size_t>(i), label, sizeof label);
            clicked = ImGui::Selectable(label) ? static_cast<size_t>(i) : clicked;
        }
    }
    ImGui::EndChild();
    return clicked;
}

void follow_end()
{
    if (ImGui::GetScrollY() >= ImGui::GetScrollMaxY())
        ImGui::SetScrollHereY(1);
}

/* A label would hide whatever follows "##" in the text. */
bool clickable_text(int id, const char *text, size_t length)
{
    ImGui::PushID(id);
    const bool is_clicked = ImGui::Selectable("");
    ImGui::PopID();
    ImGui::SameLine(0, 0);
    ImGui::TextUnformatted(text, text + length);
    return is_clicked;
}

/* There is no keyboard to type a number with. */
bool scrubber(const char *label, const char *caption, uint64_t *value, uint64_t least, uint64_t most)
{
    ImGui::PushID(label);
    ImGui::SetNextItemWidth(-1);
    ImGui::SliderScalar("", ImGuiDataType_U64, value, &least, &most, caption, ImGuiSliderFlags_NoInput);
    ImGui::PopID();
    return ImGui::IsItemActive();
}

} // namespace

extern "C" LUM_DRIVER_EXPORT const lum_toolkit_driver lum_driver_table = {
    { LUM_TOOLKIT_VERSION, sizeof(lum_toolkit_driver), [](const lum_driver_host *) { return LUM_OK; } },
    open_context,
    [] { ImGui::DestroyContext(); },
    begin_frame,
    end_frame,
    begin_panel,
    [] { ImGui::End(); },
    [](const char *text, size_t length) { ImGui::TextUnformatted(text, text + length); },
    [](const char *label) { return ImGui::CollapsingHeader(label, ImGuiTreeNodeFlags_DefaultOpen); },
    [](const char *label) { return ImGui::Button(label); },
    [](const char *label, bool *value) { return ImGui::Checkbox(label, value); },
    [](const char *label, float *value, float least, float most) {
        return ImGui::SliderFloat(label, value, least, most);
    },
    [](const char *label, const float *values, int count, int first) {
        ImGui::PlotLines(label, values, count, first, nullptr, FLT_MAX, FLT_MAX, { 0, 4 * ImGui::GetTextLineHeight() });
    },
    flame_chart,
    follow_end,
    list,
    [] { ImGui::SameLine(); },
    clickable_text,
    scrubber,
};
