// Projects float32 points, raised by a height: coasts, contours and frames.
#include projected

struct Placing {
    count: u32,
    height: f32,
}

@group(1) @binding(0) var<uniform> placing: Placing;
@group(1) @binding(1) var<storage> points: array<vec4f>; // w is 1 if a line leads on
@group(1) @binding(2) var<storage, read_write> projected: array<Projected>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = thread_index(id, groups);
    if index < placing.count {
        let point = points[index];
        projected[index] = pack_point(seen_above(point.xyz, placing.height), 0u, point.w == 1.0);
    }
}
