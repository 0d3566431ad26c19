// Reads one field's cached samples at each glyph; or with HEIGHTS, a wavy sheet's height there.
#include placing

struct Gathering {
    count: u32,
    stride: u32, // numbers a glyph
    component: u32,
}

@group(1) @binding(5) var<uniform> gathering: Gathering;
@group(1) @binding(6) var<storage> spots: array<vec2f>;
@group(1) @binding(7) var<storage, read_write> gathered: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < gathering.count {
#if HEIGHTS
        let value = wavy_height(spots[id.x]).x;
#else
        let value = shown_value(on_sheet_of(spots[id.x]));
#endif
        gathered[gathering.stride * id.x + gathering.component] = value;
    }
}
