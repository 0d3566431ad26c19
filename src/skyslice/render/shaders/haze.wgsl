// A box of uniform extinction: Beer's law along each pixel's ray. When peeled, its unseen faces.
#include frame
#if VOLUME
#include stretch
#else
#include output
#endif

struct Haze {
    low: vec3f, // the corners, from the eye
    extinction: f32,
    high: vec3f,
    color: vec3f,
}

@group(1) @binding(0) var<uniform> haze: Haze;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return whole_tile(index);
}

// Returns z where a ray enters the box and where it leaves. For a miss, the second is the less.
fn within_box(ray: Ray) -> vec2f {
    let direction = select(ray.direction, vec3f(1e-15), abs(ray.direction) < vec3f(1e-15));
    let to_low = (haze.low - ray.origin) / direction;
    let to_high = (haze.high - ray.origin) / direction;
    let entries = min(to_low, to_high);
    let exits = max(to_low, to_high);
    return vec2f(max(max(entries.x, entries.y), entries.z), min(min(exits.x, exits.y), exits.z));
}

#if VOLUME
@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let ray = ray_through(position.xy);
    let inside = within_box(ray);
    let stretch = stretch_at(position.xy);
    let deep = max(min(inside.y, stretch.y) - max(inside.x, stretch.x), 0.0);
    return stretch_output(haze.color, haze.extinction * deep * length(ray.direction));
}
#else
@fragment
fn fragment(@builtin(position) position: vec4f) -> Output {
    let inside = within_box(ray_through(position.xy));
    let is_entry = divisor(inside.x) > 0.0 && !is_peeled(position.xy, depth_of(inside.x));
    let z = select(inside.y, inside.x, is_entry);
    return boundary_output(inside.x < inside.y && divisor(z) > 0.0, position.xy, depth_of(z));
}
#endif
