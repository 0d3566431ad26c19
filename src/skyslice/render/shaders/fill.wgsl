// Filled contours, and the ground under a vertical section. An instance is one row of the mesh.
//
// The samples are interpolated here and not by a sampler, whose 8-bit weights would turn band
// edges into stairs that part from the line contours, and which OpenGL lacks for float32.
#include output
#include placing
#include shade
#if !TERRAIN
#include color_scale
#endif
#if GROUND
#include lighting
#include relief
#endif

struct Look {
    terrain_color: vec4f,
    height: f32,
    opacity: f32,
    lift: f32, // pixels toward the eye, which orders sheets that lie in one plane
    relief: f32, // shading for each unit of value that a cell rises by
    skipped: f32, // samples between two vertices of a WAVY sheet
}

@group(1) @binding(5) var<uniform> look: Look;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) on_sheet: vec2f,
    @location(1) seen: vec3f,
    @location(2) room: vec2f, // both are positive where the sheet is shown
    @location(3) normal: vec3f, // of the GROUND, along the view's axes
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) row: u32) -> Varyings {
    let node = vec2u(index / 2u, sheet.first_row + row + index % 2u);
    var height = look.height;
    var room = vec2f(1.0);
#if TERRAIN
    let known = !is_missing(surface_pressure_at(node.x)) && stored_node(node).w == 0.0;
    height = select(0.0, max(terrain_at(node.x), 0.0), known && index % 2u == 0u);
    room = vec2f(select(-1e3, 1.0, known), sheet.top - height);
#else
#if WALL
    height = height_at(node);
    room = vec2f(height - terrain_at(node.x), sheet.top - height);
#endif
#endif
    var normal = vec3f(0.0);
#if WAVY
#if SKIRT
    let on_sheet = on_rim(row, node.x);
    height = -wavy_height(on_sheet).x * f32(index % 2u);
#else
    let on_sheet = min(vec2f(node) * min(sheet.step, vec2f(1.0)) * (1.0 + look.skipped), vec2f(sheet.cells));
    height = 0.0;
#if GROUND
    normal = seen_from_eye(normal_at(on_sheet));
#endif
#endif
    let placed = place(on_sheet);
    room = placed.room.xy;
    var seen = seen_above(placed.position, height);
#else
    let on_sheet = min(vec2f(node) * sheet.step, vec2f(sheet.cells));
    var seen = seen_above(node_at(node), height);
#endif
#if !CAST
    seen -= look.lift / frame.focal * select(vec3f(0.0, 0.0, 1.0), seen, frame.perspective == 1u);
#endif
    return Varyings(clip_of_seen(seen), on_sheet, seen, room, normal);
}

#if RELIEF
// Slopes come from the neighbours on both sides, since a cell's own would show it as a facet.
fn brightness(on_sheet: vec2f) -> f32 {
    let toward = vec2f(-0.5, 0.5);
    let lit = value_on(clamp(on_sheet + toward, vec2f(0.0), vec2f(sheet.cells)));
    let far = value_on(clamp(on_sheet - toward, vec2f(0.0), vec2f(sheet.cells)));
    return select(1.0 + 0.4 * tanh(clamp((far - lit) * look.relief, -4.0, 4.0)), 1.0, is_missing(lit) || is_missing(far));
}
#endif

@fragment
fn fragment(in: Varyings) -> Output {
    var shown = all(in.room >= vec2f(0.0));
#if TERRAIN
    var color = look.terrain_color;
#else
    let cell = min(vec2u(max(in.on_sheet, vec2f(0.0))), sheet.cells - 1u);
    let within = in.on_sheet - vec2f(cell);
    let corners = corners_of(cell);
    let gradient = gradient_at(corners, within);
    let change = length(vec2f(dot(gradient, dpdx(in.on_sheet)), dot(gradient, dpdy(in.on_sheet))));
    shown &= !any_missing(corners);
    var color = scaled_color(select(0.0, corners.x + rise_at(corners, within), shown), change);
#endif
#if SKIRT
    color = look.terrain_color;
#else
#if GROUND
    color = vec4f(lit(color.rgb, in.normal, in.seen), color.a);
#endif
#endif
#if RELIEF
    color = vec4f(saturate(color.rgb * brightness(in.on_sheet)), color.a);
#endif
    color = vec4f(color.rgb * daylight(in.seen), color.a * look.opacity);
    return output(select(vec4f(0.0), color, shown), 1.0, 1.0, in.position.xy, depth_of(in.seen.z));
}
