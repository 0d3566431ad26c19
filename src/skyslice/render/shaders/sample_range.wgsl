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

fn including(found: vec2f, value: f32) -> vec2f {
    return select(vec2f(min(found.x, value), max(found.y, value)), found, is_missing(value));
}

#if WALL
// A wall ends at its top and at the ground, mostly between two levels.
fn with_sample(before: vec2f, at: vec2u, rows: u32) -> vec2f {
    var found = before;
    let value = textureLoad(samples, at, 0).r;
    let pressure = textureLoad(pressures, at, 0).r;
    let surface = textureLoad(pressures, vec2u(at.x, rows), 0).r;
    let ground = select(surface, 3e37, is_missing(surface));
    if pressure >= search.top * 0.9999 && pressure <= ground * 1.0001 {
        found = including(found, value);
    }
    let next = vec2u(at.x, min(at.y + 1u, rows - 1u));
    let next_value = textureLoad(samples, next, 0).r;
    let next_pressure = textureLoad(pressures, next, 0).r;
    if is_missing(value) || is_missing(next_value) || pressure <= 0.0 || ground < search.top {
        return found;
    }
    for (var end = 0u; end < 2u; end++) {
        let edge = select(search.top, ground, end == 1u);
        if pressure < edge && edge < next_pressure {
            let share = log(edge / pressure) / log(next_pressure / pressure);
            found = including(found, value + share * (next_value - value));
        }
    }
    return found;
}
#else
fn with_sample(before: vec2f, at: vec2u, rows: u32) -> vec2f {
    return including(before, textureLoad(samples, at, 0).r);
}
#endif

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let size = textureDimensions(samples);
    var found = vec2f(3e38, -3e38);
    for (var row = id.y; row < size.y; row += groups.y) {
        for (var column = id.x; column < size.x; column += 64u) {
            found = with_sample(found, vec2u(column, row), size.y);
        }
    }
    extremes[id.y * 64u + id.x] = found;
}
