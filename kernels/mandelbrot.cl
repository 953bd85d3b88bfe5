// The picture covers a square of this side, from -2 - 1.25i.
#define SPAN 2.5f

// Neighbouring pixels can differ in cost by a factor of the iteration limit.
kernel void escape(global uint *iterations, uint side, uint most)
{
    size_t column = get_global_id(0), row = get_global_id(1);
    float cx = -2.0f + SPAN * (column + 0.5f) / side;
    float cy = -1.25f + SPAN * (row + 0.5f) / side;

    float x = 0.0f, y = 0.0f;
    uint i = 0;
    while (i < most && x * x + y * y <= 4.0f) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        i++;
    }
    iterations[row * side + column] = i;
}

kernel void count_inside(global const uint *iterations, global uint *inside, uint side, uint most)
{
    uint count = 0;
    for (uint row = 0; row < side; row++)
        count += iterations[row * side + get_global_id(0)] == most;
    atomic_add(inside, count);
}

kernel void measure_area(global const uint *inside, global float *area, uint side)
{
    *area = *inside * (SPAN / side) * (SPAN / side);
}
