#define TILE 16

// Small whole numbers, so that every sum is exact and the product has a closed form.
kernel void fill(global float *a, global float *b, uint n)
{
    size_t column = get_global_id(0), row = get_global_id(1);
    a[row * n + column] = row % 7 + column % 2;
    b[row * n + column] = column % 5 + row % 4;
}

// A group shares one tile of each matrix in local memory, so its work-items have to stop and resume together.
kernel void multiply(global const float *a, global const float *b, global float *c, uint n)
{
    local float tile_a[TILE][TILE], tile_b[TILE][TILE];
    uint x = get_local_id(0), y = get_local_id(1);
    size_t column = get_global_id(0), row = get_global_id(1);

    float sum = 0.0f;
    for (uint start = 0; start < n; start += TILE) {
        tile_a[y][x] = a[row * n + start + x];
        tile_b[y][x] = b[(size_t)(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < TILE; k++)
            sum += tile_a[y][k] * tile_b[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}

kernel void check(global const float *c, global uint *wrong, uint n)
{
    size_t column = get_global_id(0), row = get_global_id(1);
    uint p = row % 7, q = column % 5;
    if (c[row * n + column] != n / 2 * (2 * p * q + 3 * p + q + 2))
        atomic_inc(wrong);
}
