// Turns depths into distances along the view's axis, which are missing where nothing was drawn.
#include frame
#include missing

@group(1) @binding(0) var depths: texture_2d<f32>;
@group(1) @binding(1) var distances: texture_storage_2d<r32float, write>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < textureDimensions(distances).x {
        let depth = textureLoad(depths, id.xy, 0).r;
        textureStore(distances, id.xy, vec4f(select(z_of(depth), missing(), depth == 0.0)));
    }
}
