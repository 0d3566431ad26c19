// Reads one field's cached samples at each glyph.
#include placing

struct Gathering {
    count: u32,
    component: u32,
}

@group(1) @binding(5) var<uniform> gathering: Gathering;
@group(1) @binding(6) var<storage> spots: array<vec2f>;
@group(1) @binding(7) var<storage, read_write> gathered: array<f32>; // four a glyph

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < gathering.count {
        gathered[4u * id.x + gathering.component] = shown_value(on_sheet_of(spots[id.x]));
    }
}
