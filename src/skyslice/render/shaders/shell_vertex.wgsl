// A vertex of an isosurface, as it is drawn.

struct Vertex {
    position: vec3f,
    normal: u32, // ten bits for each part, from -1 to 1
    room: vec3f, // above the floor, under the top, and inside the edge: all positive where it is shown
    value: f32, // by which it is coloured
}
