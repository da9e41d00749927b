#version 450
layout(binding = 0) uniform Constants { vec4 tint; };
layout(binding = 1) uniform sampler2D source;
layout(location = 0) flat in vec4 passed;
layout(location = 0) out vec4 color;

// The vertex gives the coordinates.
void main() {
    color = textureLod(source, passed.xy, 0) + tint;
}
