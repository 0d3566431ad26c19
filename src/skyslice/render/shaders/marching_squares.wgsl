// Line contours. One pass counts each thread's segments, and a second writes them at offsets made
// from the counts, so that none is dropped and their order is always the same.
//
// edge    side e of a cell runs from corner e to corner e + 1
// arc     one contour's way through one cell, with the higher values on its left
// piece   a straight part of an arc. The fill's band edges are hyperbolas; an arc has as many
//         pieces as keep it on them, which on fine grids is one.
#include placing

struct Job {
    levels: u32,
    runs: u32, // threads a row
    most_pieces: u32,
}

struct Page {
    first: u32,
    count: u32,
}

@group(1) @binding(5) var<uniform> job: Job;
@group(1) @binding(6) var<storage> levels: array<f32>;
#if EMIT
@group(1) @binding(7) var<storage> counts: array<u32>;
@group(1) @binding(8) var<storage> row_offsets: array<u32>;
@group(2) @binding(0) var<uniform> page: Page;
// Four points a segment: the one before, its two ends, the one after. w is the level's
// number from 1, negative if no line leads on.
@group(2) @binding(1) var<storage, read_write> points: array<vec4f>;
#else
@group(1) @binding(7) var<storage, read_write> counts: array<u32>;
@group(1) @binding(8) var<storage, read_write> row_counts: array<atomic<u32>>;
#endif

const RUN = 16u; // cells a thread
const TOLERANCE = 0.006; // of a cell, between a piece and the hyperbola

struct Arc {
    cell: vec2u,
    corners: vec4f, // less the contour's level
    edges: vec2u,
    start: vec2f,
    end: vec2f,
    pieces: u32, // 0: there is no such arc
}

fn corner_position(corner: u32) -> vec2f {
    return vec2f(vec2u((corner + 1u) >> 1u, corner >> 1u) & vec2u(1u));
}

fn is_above(corners: vec4f, corner: u32) -> bool {
    return corners[corner & 3u] >= 0.0;
}

// Measured from the lower corner, so that the cells on both sides agree to the bit.
fn crossing(corners: vec4f, below: u32, above: u32) -> vec2f {
    let fraction = corners[below & 3u] / (corners[below & 3u] - corners[above & 3u]);
    return corner_position(below) + fraction * (corner_position(above) - corner_position(below));
}

// Returns the other edge of the arc through `edge`. In a saddle, the value at the saddle point
// says whether the two high corners are joined.
fn partner_of(corners: vec4f, edge: u32) -> u32 {
    let diagonals = corners.x * corners.z - corners.y * corners.w;
    let highs_joined = select(-diagonals, diagonals, is_above(corners, 0u)) >= 0.0;
    let turn = select(3u, 1u, highs_joined == is_above(corners, edge));
    var other = edge + turn;
    while is_above(corners, other) == is_above(corners, other + 1u) {
        other += turn;
    }
    return other & 3u;
}

// Returns the step from a point of the chord, across it, onto the hyperbola.
fn bulge_at(arc: Arc, fraction: f32) -> vec2f {
    let chord = arc.end - arc.start;
    let normal = vec2f(-chord.y, chord.x) / max(length(chord), 1e-9);
    let gradient = gradient_at(arc.corners, arc.start + fraction * chord);
    let twist = twist_of(arc.corners);
    let miss = twist * chord.x * chord.y * fraction * (fraction - 1.0);
    let slope = dot(gradient, normal);
    let root = abs(slope) + sqrt(max(slope * slope - 4.0 * twist * normal.x * normal.y * miss, 0.0));
    return normal * clamp(-2.0 * miss / max(root, 1e-12), -0.8, 0.8);
}

fn point_of(arc: Arc, index: u32) -> vec2f {
    var within = select(arc.start, arc.end, index > 0u);
    if index > 0u && index < arc.pieces {
        let fraction = f32(index) / f32(arc.pieces);
        within = saturate(mix(arc.start, arc.end, fraction) + bulge_at(arc, fraction));
    }
    return vec2f(arc.cell) + within;
}

fn arc_through(cell: vec2u, values: vec4f, level: f32, edge: u32) -> Arc {
    let offsets = values - level;
    let sizes = abs(offsets);
    let corners = offsets / max(max(sizes.x, sizes.y), max(sizes.z, sizes.w)); // products stay in range
    let other = partner_of(corners, edge);
    let edges = select(vec2u(other, edge), vec2u(edge, other), is_above(corners, edge));
    var arc = Arc(cell, corners, edges, crossing(corners, edges.x + 1u, edges.x), crossing(corners, edges.y, edges.y + 1u), 1u);
    arc.pieces = clamp(u32(ceil(sqrt(length(bulge_at(arc, 0.5)) / TOLERANCE))), 1u, job.most_pieces);
    return arc;
}

fn first_level_above(value: f32) -> u32 {
    var low = 0u;
    var high = job.levels;
    while low < high {
        let middle = (low + high) / 2u;
        if levels[middle] > value {
            high = middle;
        } else {
            low = middle + 1u;
        }
    }
    return low;
}

#if EMIT
fn arc_beyond(cell: vec2u, edge: u32, level: f32) -> Arc {
    let outward = vec2i(corner_position(edge) + corner_position(edge + 1u) - 1.0);
    let next = vec2i(cell) + outward;
    var none: Arc;
    if any(next < vec2i(0)) || any(next >= vec2i(sheet.cells)) {
        return none;
    }
    let values = corners_of(vec2u(next));
    if any_missing(values) {
        return none;
    }
    return arc_through(vec2u(next), values, level, (edge + 2u) & 3u);
}

// Returns the share of the way from `a` to `b` that lies outside what is shown.
fn hidden_share(a: Placed, b: Placed) -> f32 {
    let shares = select(vec2f(0.0), a.room / min(a.room - b.room, vec2f(-1e-9)), a.room < vec2f(0.0));
    return max(shares.x, shares.y);
}

fn write_segment(slot: u32, number: f32, before: vec3f, start: vec2f, end: vec2f, after: vec3f) {
    let a = place(start);
    let b = place(end);
    let hidden = vec2f(hidden_share(a, b), hidden_share(b, a));
    points[4u * slot] = vec4f(place(before.xy).position, select(-number, number, before.z > 0.0 && hidden.x == 0.0));
    points[4u * slot + 1u] = vec4f(a.position + (b.position - a.position) * min(hidden.x, 1.0), select(-number, number, hidden.x + hidden.y < 1.0));
    points[4u * slot + 2u] = vec4f(b.position + (a.position - b.position) * min(hidden.y, 1.0), select(-number, number, after.z > 0.0 && hidden.y == 0.0));
    points[4u * slot + 3u] = vec4f(place(after.xy).position, -number);
}

fn write_arc(arc: Arc, index: u32, offset: u32) {
    let level = levels[index];
    let earlier = arc_beyond(arc.cell, arc.edges.x, level);
    let later = arc_beyond(arc.cell, arc.edges.y, level);
    var before = vec3f(point_of(earlier, max(earlier.pieces, 1u) - 1u), f32(earlier.pieces > 0u));
    var start = point_of(arc, 0u);
    var end = point_of(arc, 1u);
    for (var piece = 0u; piece < arc.pieces; piece++) {
        var after = vec3f(point_of(arc, piece + 2u), 1.0);
        if piece + 1u == arc.pieces {
            after = vec3f(point_of(later, 1u), f32(later.pieces > 0u));
        }
        let slot = offset + piece - page.first; // wraps round before the page
        if slot < page.count {
            write_segment(slot, f32(index + 1u), before, start, end, after);
        }
        before = vec3f(start, 1.0);
        start = end;
        end = after.xy;
    }
}
#endif

// Returns `offset` plus the number of the cell's segments.
fn visit(cell: vec2u, offset: u32) -> u32 {
    let values = corners_of(cell);
    if any_missing(values) {
        return offset;
    }
    let highest = max(max(values.x, values.y), max(values.z, values.w));
    var next = offset;
    var index = first_level_above(min(min(values.x, values.y), min(values.z, values.w)));
    for (; index < job.levels && levels[index] <= highest; index++) {
        let level = levels[index];
        let above = values >= vec4f(level);
        let starts = above & !above.yzwx; // one edge, or in a saddle two opposite ones
        let first = select(select(select(3u, 2u, starts.z), 1u, starts.y), 0u, starts.x);
        let saddle = (starts.x && starts.z) || (starts.y && starts.w);
        for (var edge = first; edge <= first + 2u * u32(saddle); edge += 2u) {
            let arc = arc_through(cell, values, level, edge);
#if EMIT
            write_arc(arc, index, next);
#endif
            next += arc.pieces;
        }
    }
    return next;
}

// Skips the cells that stay between two levels. Threads run in step, so they then do their costly
// visits together, and not each while the others wait.
fn next_crossed(start: u32, end: u32, row: u32) -> u32 {
    var left = vec2f(sample_at(vec2u(start, row)), sample_at(vec2u(start, row + 1u)));
    let above = first_level_above(left.x);
    let low = select(-3e38, levels[max(above, 1u) - 1u], above > 0u);
    let high = select(3e38, levels[min(above, max(job.levels, 1u) - 1u)], above < job.levels);
    var column = start;
    for (; column < end; column++) {
        let values = vec4f(left, sample_at(vec2u(column + 1u, row)), sample_at(vec2u(column + 1u, row + 1u)));
        if !any_missing(values) && (any(values < vec4f(low)) || any(values >= vec4f(high))) {
            break;
        }
        left = values.zw;
    }
    return column;
}

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.runs {
        return;
    }
    let thread = id.y * job.runs + id.x;
    var offset = 0u;
#if EMIT
    if counts[thread] == 0u {
        return;
    }
    offset = row_offsets[id.y];
    for (var earlier = thread - id.x; earlier < thread; earlier++) {
        offset += counts[earlier];
    }
    if offset >= page.first + page.count || offset + counts[thread] <= page.first {
        return;
    }
#endif
    let row = sheet.first_row + id.y;
    let end = min((id.x + 1u) * RUN, sheet.cells.x);
    for (var column = next_crossed(id.x * RUN, end, row); column < end; column = next_crossed(column + 1u, end, row)) {
        offset = visit(vec2u(column, row), offset);
    }
#if !EMIT
    counts[thread] = offset;
    if offset > 0u {
        atomicAdd(&row_counts[id.y], offset);
    }
#endif
}
