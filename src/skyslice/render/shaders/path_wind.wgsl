// The wind's component along or across a vertical section's path.
#include missing

@group(1) @binding(0) var<storage> weights: array<vec2f>; // of east and north, in each column
@group(1) @binding(1) var eastward: texture_2d<f32>;
@group(1) @binding(2) var northward: texture_2d<f32>;
@group(1) @binding(3) var samples: texture_storage_2d<r32float, write>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < textureDimensions(samples).x {
        let wind = vec2f(textureLoad(eastward, id.xy, 0).r, textureLoad(northward, id.xy, 0).r);
        let unknown = is_missing(wind.x) || is_missing(wind.y) || is_missing(weights[id.x].x);
        textureStore(samples, id.xy, vec4f(select(dot(wind, weights[id.x]), missing(), unknown)));
    }
}
