// Carries a level's samples over to a lattice of the map; see scene/sheets.py.
#include stencil

@group(1) @binding(1) var original: texture_2d<f32>;
@group(1) @binding(2) var samples: texture_storage_2d<r32float, write>;

fn in_rows(column: i32, rows: vec2u) -> vec2f {
    return vec2f(textureLoad(original, vec2u(u32(column), rows.x), 0).r, textureLoad(original, vec2u(u32(column), rows.y), 0).r);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let width = textureDimensions(samples).x;
    if id.x < width {
        let at = stencils[id.y * width + id.x];
        var value = missing();
        if at.columns.x >= 0 {
            value = between(in_rows(at.columns.x, at.rows), in_rows(at.columns.y, at.rows), at.weights);
        }
        textureStore(samples, id.xy, vec4f(value));
    }
}
