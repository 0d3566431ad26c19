// Bilinear interpolation between four grid points that the host has found.
#include missing

struct Stencil {
    columns: vec2i, // -1 outside the grid
    rows: vec2u,
    weights: vec2f,
}

@group(1) @binding(0) var<storage> stencils: array<Stencil>;

// `west` and `east` hold the values in the two rows.
fn between(west: vec2f, east: vec2f, weights: vec2f) -> f32 {
    if is_missing(west.x) || is_missing(west.y) || is_missing(east.x) || is_missing(east.y) {
        return missing();
    }
    let rows = west + (east - west) * weights.x;
    return rows.x + (rows.y - rows.x) * weights.y;
}
