// Samples a vertical section: once a column of the path and a level, the value interpolated on
// that level, and its pressure from the interpolated surface pressure. A further row of
// `pressures` takes the surface pressure itself.
#include volume

struct Column {
    columns: vec2i, // -1 outside the grid
    rows: vec2u,
    weights: vec2f,
}

@group(1) @binding(0) var<storage> path: array<Column>;
@group(1) @binding(1) var samples: texture_storage_2d<r32float, write>;
@group(1) @binding(2) var pressures: texture_storage_2d<r32float, write>;

fn on_level(level: u32, column: Column) -> f32 {
    if column.columns.x < 0 {
        return missing();
    }
    let rows = column.rows - slab.first_row;
    let columns = vec2u(column.columns);
    let west = vec2f(value_at(level, rows.x, columns.x), value_at(level, rows.y, columns.x));
    let east = vec2f(value_at(level, rows.x, columns.y), value_at(level, rows.y, columns.y));
    if is_missing(west.x) || is_missing(west.y) || is_missing(east.x) || is_missing(east.y) {
        return missing();
    }
    let between = west + (east - west) * column.weights.x;
    return between.x + (between.y - between.x) * column.weights.y;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= textureDimensions(samples).x {
        return;
    }
    let column = path[id.x];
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
    let pressure = pressure_of(id.y, select(surface, STANDARD_SURFACE, is_missing(surface)));
    textureStore(pressures, id.xy, vec4f(pressure));
}
