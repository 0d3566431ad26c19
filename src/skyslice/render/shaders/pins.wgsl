// Places texts that are pinned to points of the scene. It takes the first that is left, strikes out
// those in its way, and so on. One workgroup does it.
//
// With BY_DEPTH it runs after the scene is drawn, and first leaves out those whose anchor is hidden.
#include frame

struct Pin {
    high: vec3f, // its anchor, with `low`
    gap: f32, // pixels between that and the text
    low: vec3f,
    outward: vec3f, // the way in the scene to where the text stands; or zero, for `side`
    half: vec2f, // of the text
    side: vec2f,
}

struct Pinning {
    room: vec2f, // pixels round each text
    count: u32,
    em: f32,
}

@group(1) @binding(0) var<uniform> pinning: Pinning;
@group(1) @binding(1) var<storage> pins: array<Pin>;
@group(1) @binding(2) var<storage> wanted: array<u32>;
@group(1) @binding(3) var<storage, read_write> boxes: array<vec4f>; // the centre, and half the size
@group(1) @binding(4) var<storage, read_write> corners: array<vec2f>;

#if BY_DEPTH
@group(1) @binding(5) var depths: texture_2d<f32>;
@group(1) @binding(6) var<storage, read_write> hidden: array<u32>; // each tile writes its own pins'

// An anchor is hidden if all round it is clearly nearer. So a thin line hides none, and nor does
// the surface or the tube that it lies on.
fn look_at_anchor(index: u32) {
    let seen = seen_from_eye(from_eye(pins[index].high, pins[index].low));
    let pixel = clamp(seen.xy / pixel_size(seen.z), 0.5 - frame.half_picture, frame.half_picture - 0.5);
    let in_tile = pixel + frame.axis;
    if any(in_tile < vec2f(0.0)) || any(in_tile >= frame.tile) {
        return;
    }
    var farthest = 1.0;
    for (var corner = 0u; corner < 9u; corner++) {
        let beside = in_tile + (vec2f(vec2u(corner % 3u, corner / 3u)) - 1.0) * 0.2 * pinning.em;
        farthest = min(farthest, textureLoad(depths, vec2i(clamp(beside, vec2f(0.0), frame.tile - 1.0)), 0).r);
    }
    hidden[index] = u32(farthest > 0.0 && z_of(farthest) < seen.z - pinning.em * pixel_size(seen.z));
}
#endif

const NEVER_HIDDEN = 2u; // in `wanted`
const THREADS = 64u;
const NONE = 0xffffffffu;
const OUT = vec4f(-1.0);

var<workgroup> first: atomic<u32>;
var<workgroup> agreed: u32;
var<workgroup> winner: vec4f;

fn box_of(pin: Pin) -> vec4f {
    let seen = seen_from_eye(from_eye(pin.high, pin.low));
    let way = seen_from_eye(pin.outward);
    let on_screen = way.xy - f32(frame.perspective) * seen.xy * way.z / divisor(seen.z);
    let has_way = length(on_screen) > 1e-6 * length(way);
    let side = select(pin.side, on_screen / max(length(on_screen), 1e-30), has_way);
    let pixel = seen.xy / pixel_size(seen.z) + frame.half_picture;
    let centre = pixel + side * pin.gap + clamp(side * 1.6, vec2f(-1.0), vec2f(1.0)) * pin.half;
    let fits = all(centre >= pin.half) && all(centre + pin.half <= 2.0 * frame.half_picture);
    return select(OUT, vec4f(centre, pin.half), fits && divisor(seen.z) > 0.0);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    for (var index = thread; index < pinning.count; index += THREADS) {
        var is_shown = wanted[index] != 0u;
#if BY_DEPTH
        look_at_anchor(index);
        is_shown &= hidden[index] == 0u || wanted[index] == NEVER_HIDDEN;
#endif
        boxes[index] = select(OUT, box_of(pins[index]), is_shown);
        corners[index] = vec2f(-1e9);
    }
    if thread == 0u {
        atomicStore(&first, NONE); // wgpu-native does not clear workgroup memory
        winner = vec4f(-1e9, -1e9, 0.0, 0.0);
    }
    workgroupBarrier();
    loop {
        var own = NONE;
        for (var index = thread; index < pinning.count; index += THREADS) {
            let box = boxes[index];
            if box.z >= 0.0 && all(abs(box.xy - winner.xy) < box.zw + winner.zw + 2.0 * pinning.room) {
                boxes[index] = OUT;
            } else if box.z >= 0.0 {
                own = min(own, index);
            }
        }
        atomicMin(&first, own);
        workgroupBarrier();
        if thread == 0u {
            agreed = atomicExchange(&first, NONE);
        }
        let taken = workgroupUniformLoad(&agreed);
        if taken == NONE {
            break;
        }
        if own == taken {
            winner = boxes[taken];
            corners[taken] = round(winner.xy - winner.zw);
        }
        workgroupBarrier();
    }
}
