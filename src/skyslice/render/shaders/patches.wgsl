// Triangles of one tint, on a surface.
#include output

struct Tinting {
    tint: vec4f,
    bounds: vec4f, // the least and the greatest x and y that are drawn
    height: f32,
    sag: f32,
}

@group(1) @binding(0) var<uniform> tinting: Tinting;
@group(1) @binding(1) var<storage> coordinates: array<f32>; // three for each vertex
@group(1) @binding(2) var<storage> corners: array<u32>;

const LIFT = 3.0; // pixels toward the eye: less than any line's

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) ground: vec2f,
    @location(1) z: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let first = 3u * corners[index];
    let ground = vec3f(coordinates[first], coordinates[first + 1u], coordinates[first + 2u]);
    let seen = seen_above(ground, tinting.height);
    // It moves along its line of sight, and so keeps its pixel.
    let lift = LIFT * abs(pixel_size(seen.z)) + 3.0 * tinting.sag;
    let in_perspective = seen * (1.0 - min(lift / max(abs(seen.z), 1e-20), 0.5));
    let lifted = select(seen - vec3f(0.0, 0.0, lift), in_perspective, frame.perspective == 1u);
    return Varyings(clip_of_seen(lifted), ground.xy, lifted.z);
}

@fragment
fn fragment(in: Varyings) -> Output {
    let is_inside = all(in.ground >= tinting.bounds.xy) && all(in.ground <= tinting.bounds.zw);
    return output(tinting.tint, f32(is_inside), 1.0, in.position.xy, depth_of(in.z));
}
