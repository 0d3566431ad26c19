"""ImGui's renderer draws the latest picture, and lets go of those before it."""

import gc
import weakref

import numpy as np
from imgui_bundle import imgui

from skyslice.gpu.context import gpu
from skyslice.render.gui import GuiRenderer


def test_a_picture_is_kept_until_a_frame_goes_without_it():
    earlier, context = imgui.get_current_context(), imgui.create_context()
    imgui.set_current_context(context)
    imgui.get_io().set_ini_filename("")
    try:
        gui, device = GuiRenderer(), gpu.device
        red, blue = (device.texture((1, 1), "rgba8unorm", "COPY_DST") for _ in range(2))
        device.write_texture(red, np.array([[[255, 0, 0, 255]]], np.uint8))
        imgui.get_io().display_size = (8, 8)
        imgui.new_frame()
        gui.reference(red)
        gui.reference(blue)
        imgui.render()
        gui.draw(imgui.get_draw_data(), gui.offscreen((8, 8)))
        imgui.new_frame()
        imgui.get_background_draw_list().add_image(gui.reference(red), (0, 0), (8, 8))
        imgui.render()
        gui.draw(imgui.get_draw_data(), target := gui.offscreen((8, 8)))
        assert (gui.read(target) == (255, 0, 0, 255)).all()
        blue = weakref.ref(blue)
        gc.collect()
        assert blue() is None
    finally:
        imgui.destroy_context(context)
        if earlier:
            imgui.set_current_context(earlier)


def test_letters_stay_right_when_their_texture_grows():
    earlier, context = imgui.get_current_context(), imgui.create_context()
    imgui.set_current_context(context)
    imgui.get_io().set_ini_filename("")
    try:
        gui, io = GuiRenderer("bgra8unorm"), imgui.get_io()
        io.display_size = (64, 32)
        target = gpu.device.texture((64, 32), "bgra8unorm", "RENDER_ATTACHMENT|COPY_SRC")

        def frame(unseen_size):
            imgui.new_frame()
            pen = imgui.get_background_draw_list()
            pen.add_text((2, 2), 0xFF0000FF, "red")
            pen.add_text(imgui.get_font(), unseen_size, (0, 31.9), 0xFFFFFFFF, "W")
            imgui.render()
            gui.draw(imgui.get_draw_data(), target)
            return gui.read(target)[:30], io.fonts.tex_data.unique_id

        first, texture = frame(13)
        assert (first == (0, 0, 255, 255)).all(axis=-1).any()
        later = [frame(size) for size in (200, 300, 400, 13, 13)]
        assert later[-1][1] != texture and len(gui._textures) == 1
        assert all(np.array_equal(picture, first) for picture, _ in later)
    finally:
        imgui.destroy_context(context)
        if earlier:
            imgui.set_current_context(earlier)
