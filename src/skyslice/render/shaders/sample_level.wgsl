// Samples a horizontal section: once a grid column, the value at a pressure.
#include volume
#include column

struct Cut {
    pressure: f32,
    first_column: u32,
    first_row: u32,
    likely: vec2u, // levels that enclose the pressure over low ground
    a: vec4f, // the coefficients of those two, and of the first and last level
    b: vec4f,
}

@group(1) @binding(0) var<uniform> cut: Cut;
@group(1) @binding(1) var samples: texture_storage_2d<r32float, write>;

struct Column {
    cell: u32,
    surface: f32,
}

fn coordinate_on(column: Column, level: u32) -> f32 {
#if FREE
    return value_at(slab.first_pressure + level, column.cell);
#else
    return by_formula(level, column.surface);
#endif
}

// A software adapter reads a storage buffer for each thread in turn, and a uniform once for all.
fn pressures_of(column: Column, levels: vec4u) -> vec4f {
#if FREE
    return vec4f(coordinate_on(column, levels.x), coordinate_on(column, levels.y), coordinate_on(column, levels.z), coordinate_on(column, levels.w));
#else
    return cut.a + cut.b * column.surface;
#endif
}

// Returns the likely levels, widened to the column's end on a side where they fall short.
fn span_to_search(kind: Kind, column: Column) -> Span {
    let levels = vec4u(cut.likely, 0u, slab.levels - 1u);
    let known = pressures_of(column, levels);
    let holds = vec2(is_at_or_above(kind, known.x, cut.pressure), !is_at_or_above(kind, known.y, cut.pressure));
    let span = select(levels.zw, levels.xy, holds);
    return Span(span.x, span.y, select(known.zw, known.xy, holds));
}

fn sample_at(cell: u32) -> f32 {
    if slab.is_flat == 1u {
        return value_at(0u, cell);
    }
    let kind = pressure_kind(slab.on_level);
    let surface = select(missing(), value_at(slab.levels * slab.has_surface, cell), slab.has_surface == 1u);
    if (is_missing(surface) && slab.follows_terrain == 1u) || is_under(kind, cut.pressure, surface) {
        return missing();
    }
    let column = Column(cell, select(surface, STANDARD_SURFACE, is_missing(surface)));
    let position = position_within(kind, column, cut.pressure, span_to_search(kind, column));
    return value_between(position, value_at(position.upper, cell), value_at(position.lower, cell));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(samples);
    let row = slab.first_row + id.y;
    let column = cut.first_column + id.x;
    let cell = row * slab.columns + select(column, column - slab.columns, column >= slab.columns);
    if id.x < size.x && row - cut.first_row < size.y && slab_holds(cell) {
        textureStore(samples, vec2u(id.x, row - cut.first_row), vec4f(sample_at(cell)));
    }
}
