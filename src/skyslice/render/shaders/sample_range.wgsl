// Finds the extremes of the samples that can be seen. Each thread takes a share; the host joins them.
#include missing

struct Search {
    top: f32, // Pa
}

@group(1) @binding(0) var samples: texture_2d<f32>;
@group(1) @binding(1) var<storage, read_write> extremes: array<vec2f>;
#if WALL
@group(1) @binding(2) var pressures: texture_2d<f32>;
@group(1) @binding(3) var<uniform> search: Search;
#endif

fn is_seen(at: vec2u, rows: u32) -> bool {
#if WALL
    let pressure = textureLoad(pressures, at, 0).r;
    let surface = textureLoad(pressures, vec2u(at.x, rows), 0).r;
    return pressure >= search.top * 0.9999 && (is_missing(surface) || pressure <= surface * 1.0001);
#else
    return true;
#endif
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let size = textureDimensions(samples);
    var found = vec2f(3e38, -3e38);
    for (var row = id.y; row < size.y; row += groups.y) {
        for (var column = id.x; column < size.x; column += 64u) {
            let value = textureLoad(samples, vec2u(column, row), 0).r;
            if !is_missing(value) && is_seen(vec2u(column, row), size.y) {
                found = vec2f(min(found.x, value), max(found.y, value));
            }
        }
    }
    extremes[id.y * 64u + id.x] = found;
}
