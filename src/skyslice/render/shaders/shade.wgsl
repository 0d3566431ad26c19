// The shadows on the ground, and on what lies on it; see render/shadows.py.
#include frame

#if SHADED
#include shadow_plane

@group(0) @binding(2) var whole_shadows: texture_2d<f32>;
@group(0) @binding(3) var close_shadows: texture_2d<f32>;
@group(0) @binding(4) var shadow_sampler: sampler;

// Returns the share of the light that is kept from a spot, and how far inside the square that is.
fn shade_in(map: texture_2d<f32>, square: vec3f, spot: vec2f) -> vec2f {
    let within = clamp((spot - square.xy) / square.z, vec2f(-1.0), vec2f(1.0));
    let shade = textureSampleLevel(map, shadow_sampler, within * vec2f(0.5, -0.5) + 0.5, 0.0).r;
    return vec2f(shade, 1.0 - max(abs(within.x), abs(within.y)));
}

// Returns what a colour is multiplied by, at a place along the view's axes.
fn daylight(seen: vec3f) -> f32 {
    let spot = spot_under(frame.eye_high + mat3x3f(frame.right, frame.down, frame.forward) * seen);
    let whole = shade_in(whole_shadows, light.square, spot.xy);
    let close = shade_in(close_shadows, light.close, spot.xy);
    let shade = mix(whole.x * f32(whole.y > 0.0), close.x, saturate(8.0 * close.y));
    return 1.0 - light.darkness * shade * f32(spot.z > 0.0);
}
#else
fn daylight(seen: vec3f) -> f32 {
    return 1.0;
}
#endif
