// Text and boxes, on whole pixels so that they stay sharp.
#include frame

struct Sprite {
    corner: u32, // each of these three holds x and y as 16-bit numbers
    size: u32,
    source: u32, // in the atlas; all ones for a plain box
    color: u32,
}

struct Overlay {
    halo: vec4f,
}

@group(1) @binding(0) var<storage> sprites: array<Sprite>;
@group(1) @binding(1) var atlas: texture_2d<f32>; // the coverage of letters, and of their halo
@group(1) @binding(2) var<uniform> overlay: Overlay;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) texel: vec2f,
    @location(1) @interpolate(flat, either) color: vec4f,
    @location(2) @interpolate(flat, either) is_box: u32,
}

fn pair(packed: u32) -> vec2f {
    return vec2f(vec2u(packed & 0xffffu, packed >> 16u));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let sprite = sprites[index / 4u];
    let offset = pair(sprite.size) * vec2f(vec2u(index & 1u, (index >> 1u) & 1u));
    let pixel = pair(sprite.corner) + offset - frame.half_picture;
    return Varyings(clip_of(pixel, 0.5, 1.0), pair(sprite.source) + offset, unpack4x8unorm(sprite.color), u32(sprite.source == 0xffffffffu));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    var coverage = vec2f(1.0, 0.0);
    if in.is_box == 0u {
        coverage = textureLoad(atlas, vec2i(in.texel), 0).rg;
    }
    let letter = vec4f(in.color.rgb, 1.0) * in.color.a * coverage.x;
    return letter + (1.0 - letter.a) * vec4f(overlay.halo.rgb, 1.0) * overlay.halo.a * coverage.y;
}
