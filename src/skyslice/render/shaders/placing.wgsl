// From a position on a sheet to one in the scene, and back.
#include frame
#include sheet

struct Placed {
    position: vec3f,
    room: vec4f, // all are positive where the sheet is shown
}

#if WAVY
// Returns the height, and a number that is negative where there is none.
fn wavy_height(on_sheet: vec2f) -> vec2f {
    let cell = min(vec2u(max(on_sheet, vec2f(0.0))), sheet.cells - 1u);
    let within = on_sheet - vec2f(cell);
    var sum = vec2f(0.0, 1.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let far = vec2u(corner & 1u, corner >> 1u);
        let shares = select(1.0 - within, within, far == vec2u(1u));
        let pressure = pressure_at(cell + far);
        sum += shares.x * shares.y * select(vec2f(height_of(pressure), 0.0), vec2f(0.0, -1e4), is_missing(pressure));
    }
    return sum;
}
#endif

#if FRAMED
// How many of its cells each sample lies inside each side of the frame; see scene/margins.py.
@group(1) @binding(13) var margins_0: texture_2d<f32>;
@group(1) @binding(14) var margins_1: texture_2d<f32>;
@group(1) @binding(15) var margins_2: texture_2d<f32>;
@group(1) @binding(16) var margins_3: texture_2d<f32>;

fn margins_at(point: vec2u) -> vec4f {
    let texel = texel_of(point);
    return vec4f(textureLoad(margins_0, texel, 0).r, textureLoad(margins_1, texel, 0).r, textureLoad(margins_2, texel, 0).r, textureLoad(margins_3, texel, 0).r);
}

fn room_in_frame(on_sheet: vec2f) -> vec4f {
    let cell = min(vec2u(max(on_sheet, vec2f(0.0))), sheet.cells - 1u);
    let within = on_sheet - vec2f(cell);
    let near = mix(margins_at(cell), margins_at(cell + vec2u(1u, 0u)), within.x);
    return mix(near, mix(margins_at(cell + vec2u(0u, 1u)), margins_at(cell + 1u), within.x), within.y);
}
#endif

#if COVERED
// The values of later walls' fills, on (column, height); see render/covers.py.
@group(1) @binding(13) var<storage> cover: array<f32>;

const COVER_HEIGHTS = 128u;

// Returns -1 under a later fill, and else 1.
fn uncovered(column: u32, height: f32) -> f32 {
    let row = u32(clamp(height / sheet.top * f32(COVER_HEIGHTS) - 0.5, 0.0, f32(COVER_HEIGHTS - 2u)));
    let index = column * COVER_HEIGHTS + row;
    return select(-1.0, 1.0, is_missing(cover[index]) && is_missing(cover[index + 1u]));
}
#endif

fn place(on_sheet: vec2f) -> Placed {
    let last = vec2f(sheet.cells);
    let node = min(floor(on_sheet / sheet.step), ceil(last / sheet.step) - 1.0);
    let within = (on_sheet - node * sheet.step) / min(sheet.step, last - node * sheet.step);
    let at = vec2u(node);
    let near = mix(node_at(at), node_at(at + vec2u(1u, 0u)), within.x);
#if WALL
    let corners = vec4f(height_at(at), height_at(at + vec2u(1u, 0u)), height_at(at + 1u), height_at(at + vec2u(0u, 1u)));
    let height = corners.x + rise_at(corners, within);
    let terrain = mix(terrain_at(at.x), terrain_at(at.x + 1u), within.x);
    var room = vec4f(height - terrain, sheet.top - height, 1.0, 1.0);
#if COVERED
    room.x = min(room.x, sheet.top * mix(uncovered(at.x, height), uncovered(at.x + 1u, height), within.x));
#endif
    return Placed(near + up_at(near) * height, room);
#else
    let ground = mix(near, mix(node_at(at + vec2u(0u, 1u)), node_at(at + 1u), within.x), within.y);
#if FRAMED
    let room = room_in_frame(on_sheet);
#else
    let room = vec4f(1.0);
#endif
#if WAVY
    let height = wavy_height(on_sheet);
    return Placed(ground + up_at(ground) * height.x, select(room, vec4f(height.y), height.y < 1.0));
#else
    return Placed(ground, room);
#endif
#endif
}

// A spot is a position on a level; on a wall, its y is a height. Rows past the ends mean "outside".
fn on_sheet_of(spot: vec2f) -> vec2f {
#if WALL
    let column = min(u32(spot.x), sheet.cells.x - 1u);
    var rows = vec2u(0u, sheet.cells.y);
    while rows.y - rows.x > 1u {
        let middle = (rows.x + rows.y) / 2u;
        let height = mix(height_at(vec2u(column, middle)), height_at(vec2u(column + 1u, middle)), spot.x - f32(column));
        rows = select(vec2u(rows.x, middle), vec2u(middle, rows.y), height > spot.y);
    }
    let near = vec2f(height_at(vec2u(column, rows.x)), height_at(vec2u(column, rows.y)));
    let far = vec2f(height_at(vec2u(column + 1u, rows.x)), height_at(vec2u(column + 1u, rows.y)));
    let heights = mix(near, far, spot.x - f32(column));
    return vec2f(spot.x, f32(rows.x) + (heights.x - spot.y) / max(heights.x - heights.y, 1e-6));
#else
    return spot;
#endif
}

// Missing also where the sheet is not shown.
fn shown_value(on_sheet: vec2f) -> f32 {
    let value = value_on(on_sheet);
#if WALL WAVY FRAMED
    if !is_missing(value) && any(place(on_sheet).room < vec4f(0.0)) {
        return missing();
    }
#endif
    return value;
}
