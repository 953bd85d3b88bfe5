// Trap: nested guards that only some work-items pass run straight into a barrier loop, and into the kernel's end.
// PoCL 3.1 has miscompiled a rewriting of this, and sent all work-items the way of the first.
kernel void guards_beside_barriers(global uint *v, global const uint *in, int rows, int columns, int n)
{
    local uint s[2][66];
    const int y = 2 * get_global_id(1), l = get_local_id(0);
    s[0][l] = in[l];
    barrier(CLK_LOCAL_MEM_FENCE);
    s[1][l] = in[l + 1];
    if (l < 32) {
        if (l < rows)
            for (int i = y; i < min(rows, y + 2); i++) s[1][l] += in[i];
    }
    for (int k = 0; k < n; k++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint next = s[0][(l + 1) % 64];
        barrier(CLK_LOCAL_MEM_FENCE);
        s[0][l] += next;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    s[1][l] += in[y];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 32) {
        int x = get_group_id(0) * 32 + l;
        if (x < columns)
            for (int row = y, end = min(rows, y + 2); row < end; row++)
                v[row * 128 + x] += s[row - y][2 * l] + s[row - y][2 * l + 1];
    }
}
