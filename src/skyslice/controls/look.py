"""The viewer's font and colours."""

from functools import cache

from imgui_bundle import imgui

from skyslice.annotation.text import font_file

ACCENT, PAPER, INK = (0.11, 0.40, 0.80, 1), (1.0, 1.0, 1.0, 1), (0.10, 0.11, 0.14, 1)
ACTIVE, ALARM = (0.98, 0.62, 0.05, 1), (0.72, 0.10, 0.10, 1)
BETWEEN = (0.8, 0.81, 0.83, 1.0)  # views

_PANEL, _CONTROL = (0.945, 0.951, 0.961, 1), (0.86, 0.875, 0.90, 1)
_HOVERED, _CHOSEN = (0.78, 0.85, 0.95, 1), (0.68, 0.79, 0.94, 1)
_COLORS = {
    INK: "text",
    PAPER: "frame_bg popup_bg",
    ACCENT: "check_mark",
    (0.58, 0.73, 0.94, 1): "slider_grab slider_grab_active plot_histogram",
    _PANEL: "window_bg table_header_bg",
    _CONTROL: "button title_bg title_bg_active",
    _HOVERED: "button_hovered header_hovered frame_bg_hovered header",
    _CHOSEN: "button_active header_active frame_bg_active",
    (0.74, 0.76, 0.80, 1): "border separator",
    (0.38, 0.40, 0.45, 1): "text_disabled",
    (0.1, 0.1, 0.15, 0.35): "modal_window_dim_bg",
}


def apply() -> None:
    """Glyphs are rasterised as they are needed, at the screen's own density."""
    io, style = imgui.get_io(), imgui.get_style()
    io.fonts.add_font_from_file_ttf(str(font_file()), 15)
    io.set_ini_filename("")
    io.config_input_text_cursor_blink = False  # it would keep frames coming
    io.config_mac_osx_behaviors = False
    io.config_error_recovery_enable_assert = False
    imgui.style_colors_light()
    style.frame_rounding = style.grab_rounding = style.popup_rounding = 3
    style.frame_border_size, style.window_border_size = 1, 1
    style.window_padding, style.frame_padding = imgui.ImVec2(10, 8), imgui.ImVec2(6, 4)
    style.item_spacing, style.separator_text_border_size = imgui.ImVec2(6, 5), 1
    for color, names in _COLORS.items():
        for name in names.split():
            style.set_color_(imgui.Col_[name], imgui.ImVec4(*color))


@cache
def packed(color: tuple[float, ...], opacity: float = 1.0) -> int:
    return imgui.color_convert_float4_to_u32(imgui.ImVec4(color[0], color[1], color[2], opacity))
