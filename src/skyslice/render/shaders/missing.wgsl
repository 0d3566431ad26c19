// Missing values are NaN. They are tested by their bits: fast math may fold x != x to false.

fn is_missing(value: f32) -> bool {
    return (bitcast<u32>(value) & 0x7f800000u) == 0x7f800000u;
}

fn missing() -> f32 {
    var bits = 0x7fc00000u; // a variable, because a constant NaN does not compile
    return bitcast<f32>(bits);
}
