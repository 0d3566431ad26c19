// A Gaussian along one axis of a cut's samples, as in fields/smoothing.py.
#include missing

struct Sweep {
    along: vec2i, // a step along the axis
    count: i32, // of samples along it
    reach: i32,
    width: f32,
    closed: u32,
}

@group(1) @binding(0) var<uniform> sweep: Sweep;
@group(1) @binding(1) var rough: texture_2d<f32>;
@group(1) @binding(2) var samples: texture_storage_2d<r32float, write>;

fn neighbour(at: vec2i, offset: i32) -> f32 {
    let own = dot(at, sweep.along);
    let index = select(own + offset, (own + offset + sweep.count) % sweep.count, sweep.closed != 0u);
    if index < 0 || index >= sweep.count {
        return missing();
    }
    return textureLoad(rough, at + (index - own) * sweep.along, 0).r;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= textureDimensions(samples).x {
        return;
    }
    let value = textureLoad(rough, id.xy, 0).r;
    var change = 0.0; // from the value, so that float32 keeps small differences of large numbers
    var weights = 1.0;
    for (var offset = 1; offset <= sweep.reach; offset++) {
        let before = neighbour(vec2i(id.xy), -offset);
        let after = neighbour(vec2i(id.xy), offset);
        if !is_missing(before) && !is_missing(after) {
            let distance = f32(offset) / sweep.width;
            let weight = exp(-0.5 * distance * distance);
            change += weight * ((before - value) + (after - value));
            weights += 2.0 * weight;
        }
    }
    textureStore(samples, id.xy, vec4f(select(value + change / weights, missing(), is_missing(value))));
}
