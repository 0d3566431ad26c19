"""The viewer: one Dear ImGui frame round a scene, in any host."""
