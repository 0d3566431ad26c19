// Samples a horizontal section: once a grid column, a binary search for the two levels round the
// pressure, and interpolation between them in ln p.
#include volume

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

// A GPU's log is good to about 5e-7 in absolute terms, too coarse between levels 0.2% apart.
fn log_ratio(a: f32, b: f32) -> f32 {
    let x = (a - b) / (a + b);
    let s = x * x;
    let series = 2.0 * x * (1.0 + s * (1.0 / 3.0 + s * (1.0 / 5.0 + s * (1.0 / 7.0 + s / 9.0))));
    return select(log(a / b), series, abs(x) < 0.2);
}

fn pressure_of(level: u32, row: u32, column: u32, surface: f32) -> f32 {
#if FREE
    return value_at(slab.first_pressure + level, row, column);
#else
    return by_formula(level, surface);
#endif
}

// A software adapter reads a storage buffer for each thread in turn, and a uniform once for all.
fn pressures_of(levels: vec4u, row: u32, column: u32, surface: f32) -> vec4f {
#if FREE
    var pressures: vec4f;
    for (var index = 0; index < 4; index++) {
        pressures[index] = pressure_of(levels[index], row, column, surface);
    }
    return pressures;
#else
    return cut.a + cut.b * surface;
#endif
}

fn in_column(row: u32, column: u32, surface: f32) -> f32 {
    let levels = vec4u(cut.likely, 0u, slab.levels - 1u);
    let known = pressures_of(levels, row, column, surface);
    let holds = vec2(known.x <= cut.pressure, known.y > cut.pressure);
    var pressures = select(known.zw, known.xy, holds);
    var upper = select(levels.z, levels.x, holds.x);
    var lower = select(levels.w, levels.y, holds.y);
    while lower - upper > 1u {
        let middle = (upper + lower) / 2u;
        let pressure = pressure_of(middle, row, column, surface);
        if pressure > cut.pressure {
            lower = middle;
            pressures.y = pressure;
        } else {
            upper = middle;
            pressures.x = pressure;
        }
    }
    let from_upper = log_ratio(cut.pressure, pressures.x);
    let from_lower = log_ratio(cut.pressure, pressures.y);
    let above = value_at(upper, row, column);
    let below = value_at(lower, row, column);
    if abs(from_upper) <= slab.on_level {
        return above;
    }
    if abs(from_lower) <= slab.on_level {
        return below;
    }
    if from_upper < 0.0 || from_lower > 0.0 || is_missing(above) || is_missing(below) {
        return missing();
    }
    return above + (below - above) * (from_upper / (from_upper - from_lower));
}

fn sample_at(row: u32, column: u32) -> f32 {
    if slab.is_flat == 1u {
        return value_at(0u, row, column);
    }
    var surface = missing();
    if slab.has_surface == 1u {
        surface = value_at(slab.levels, row, column);
    }
    if is_missing(surface) {
        if slab.follows_terrain == 1u {
            return missing();
        }
        surface = STANDARD_SURFACE;
    } else if cut.pressure > surface * (1.0 + slab.on_level) {
        return missing();
    }
    return in_column(row, column, surface);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(samples);
    let row = slab.first_row + id.y;
    if id.x < size.x && row >= cut.first_row && row - cut.first_row < size.y {
        let column = cut.first_column + id.x;
        let value = sample_at(id.y, select(column, column - slab.columns, column >= slab.columns));
        textureStore(samples, vec2u(id.x, row - cut.first_row), vec4f(value));
    }
}
