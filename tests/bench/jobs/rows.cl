// Few work-items, which each wait on memory for a few milliseconds.
kernel void times_vector(global const float *a, global const float *x, global float *y, uint n)
{
    size_t row = get_global_id(0);
    for (uint k = 0; k < n; k++)
        y[row] += a[row * n + k] * x[k];
}

// Many, each of which takes a good part of a slice.
kernel void times_transpose(global const float *a, global float *c, uint n)
{
    size_t column = get_global_id(0), row = get_global_id(1);
    for (uint k = 0; k < n; k++)
        c[row * n + column] += a[row * n + k] * a[column * n + k];
}
