#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 value;
layout(location = 0) out vec4 passed;

void main() {
    gl_Position = position;
    gl_PointSize = 1;
    passed = value;
}
