// Carries a level's samples over to some rows of a lattice of the map; see scene/sheets.py.
#include weights

struct Band {
    first_row: u32,
}

@group(1) @binding(1) var original: texture_2d<f32>;
@group(1) @binding(2) var samples: texture_storage_2d<r32float, write>;
@group(1) @binding(3) var<uniform> band: Band;

// A cell has its row in the upper 16 bits, since a software adapter is slow to divide.
fn value_of(corner: Corner) -> f32 {
    let cell = u32(max(corner.cell, 0));
    return select(textureLoad(original, vec2u(cell & 0xffffu, cell >> 16u), 0).r, missing(), corner.cell < 0);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let width = textureDimensions(samples).x;
    if id.x < width {
        let place = id.y * width + id.x;
        var blend = blend_from(value_of(corner_of(place, 0u)));
        for (var number = 1u; number < weights.corners && !is_missing(blend.sum); number++) {
            let corner = corner_of(place, number);
            blend = with_corner(blend, value_of(corner), corner.weight);
        }
        textureStore(samples, vec2u(id.x, band.first_row + id.y), vec4f(blended(blend)));
    }
}
