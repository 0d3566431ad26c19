// Samples a vertical section: once a column of the path and a level, the value interpolated on
// that level, and its pressure from the interpolated surface pressure. A further row of
// `pressures` takes the surface pressure itself.
#include volume
#include stencil

@group(1) @binding(1) var samples: texture_storage_2d<r32float, write>;
@group(1) @binding(2) var pressures: texture_storage_2d<r32float, write>;

fn on_level(level: u32, column: Stencil) -> f32 {
    if column.columns.x < 0 {
        return missing();
    }
    let rows = column.rows - slab.first_row;
    let columns = vec2u(column.columns);
    let west = vec2f(value_at(level, rows.x, columns.x), value_at(level, rows.y, columns.x));
    let east = vec2f(value_at(level, rows.x, columns.y), value_at(level, rows.y, columns.y));
    return between(west, east, column.weights);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= textureDimensions(samples).x {
        return;
    }
    let column = stencils[id.x];
    if column.rows.x < slab.first_row || column.rows.x >= slab.first_row + slab.owned_rows {
        return;
    }
    var surface = missing();
    if slab.has_surface == 1u {
        surface = on_level(slab.levels, column);
    }
    if id.y == slab.levels {
        textureStore(pressures, id.xy, vec4f(surface));
        return;
    }
    let unplaced = is_missing(surface) && slab.follows_terrain == 1u;
    textureStore(samples, id.xy, vec4f(select(on_level(id.y, column), missing(), unplaced)));
    var pressure = by_formula(id.y, select(surface, STANDARD_SURFACE, is_missing(surface)));
    if slab.first_pressure > 0u && column.columns.x >= 0 {
        pressure = on_level(slab.first_pressure + id.y, column);
    }
    textureStore(pressures, id.xy, vec4f(pressure));
}
