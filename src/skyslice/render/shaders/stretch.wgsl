// What a volume is given in its phase, and what it gives back; see translucency.py.
//
// stretch   the part of a pixel's ray between two layers, as distances z along the view's axis
#include frame

#if CAST
// All of the light's way to the ground.
fn stretch_at(position: vec2f) -> vec2f {
    return vec2f(-frame.depth_range, 0.0);
}

fn stretch_output(color: vec3f, optical_depth: f32) -> vec4f {
    return vec4f(1.0 - exp(-optical_depth));
}
#else
@group(2) @binding(0) var opaque_depth: texture_2d<f32>;
@group(2) @binding(1) var near_depth: texture_2d<f32>; // both are 0 where there is no such layer
@group(2) @binding(2) var far_depth: texture_2d<f32>;

const DENSEST = 12.0; // an optical depth that lets nothing through

// Returns its near and far end. Where nothing is left to draw, the far one is not beyond the near.
fn stretch_at(position: vec2f) -> vec2f {
    let at = vec2i(position);
#if FIRST
    let near = 1.0;
#else
    let near = textureLoad(near_depth, at, 0).r;
#endif
    let far = max(textureLoad(far_depth, at, 0).r, textureLoad(opaque_depth, at, 0).r);
    return vec2f(z_of(near), z_of(far));
}

// `color` is the mean of what is seen over the stretch, of which exp(-optical_depth) shows through.
fn stretch_output(color: vec3f, optical_depth: f32) -> vec4f {
    return vec4f(color, 1.0) * min(optical_depth, DENSEST);
}
#endif
