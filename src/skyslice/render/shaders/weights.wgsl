// Interpolation between the cells round a place, by weights that the host has found.
//
// Differences from the first corner are weighted, so that a constant comes out exactly.
#include missing

struct Corner {
    cell: i32, // -1 outside the grid
    weight: f32,
}

struct Weights {
    corners: u32,
    places: u32,
    table: array<Corner>, // on (corner, place)
}

@group(1) @binding(0) var<storage> weights: Weights;

fn corner_of(place: u32, number: u32) -> Corner {
    return weights.table[number * weights.places + place];
}

struct Blend {
    first: f32,
    sum: f32, // missing once any corner was
}

fn blend_from(value: f32) -> Blend {
    return Blend(value, select(0.0, missing(), is_missing(value)));
}

fn with_corner(blend: Blend, value: f32, weight: f32) -> Blend {
    let is_spoilt = is_missing(blend.sum) || is_missing(value);
    return Blend(blend.first, select(blend.sum + weight * (value - blend.first), missing(), is_spoilt));
}

fn blended(blend: Blend) -> f32 {
    return select(blend.first + blend.sum, missing(), is_missing(blend.sum));
}
