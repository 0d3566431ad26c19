// One slab of a field: some rows of the grid, on all levels, then the surface pressure there,
// and then the pressure on all levels if it is a field of its own.
#include missing

struct Slab {
    first_row: u32,
    rows: u32,
    owned_rows: u32, // a further row repeats the next slab's first
    columns: u32,
    levels: u32,
    has_surface: u32,
    follows_terrain: u32,
    first_pressure: u32, // the plane at which a 3-D pressure starts, or 0
    is_flat: u32,
    on_level: f32,
}

@group(0) @binding(0) var<uniform> slab: Slab;
@group(0) @binding(1) var<storage> values: array<f32>;
@group(0) @binding(2) var<storage> coefficients: array<vec2f>; // a in Pa, and b; the top level first

fn value_at(level: u32, row: u32, column: u32) -> f32 {
    return values[(level * slab.rows + row) * slab.columns + column];
}

fn by_formula(level: u32, surface: f32) -> f32 {
    let ab = coefficients[level];
    return ab.x + ab.y * surface;
}

const STANDARD_SURFACE = 101325.0;
