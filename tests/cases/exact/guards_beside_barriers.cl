// Trap: nested guards that only some work-items pass run straight into the end of a kernel with a barrier loop.
// PoCL 3.1 has miscompiled a rewriting of this, and sent all work-items the way of the first.
kernel void guards_beside_barriers(global uint *v, global const uint *in, int rows, int columns, int n)
{
    local uint s[2][260];
    const int y = 2 * get_global_id(1), l = get_local_id(0);
    s[0][l] = in[l];
    s[1][l] = in[l + 1];
    for (int k = 0; k < n; k++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint next = s[0][(l + 1) % 256];
        barrier(CLK_LOCAL_MEM_FENCE);
        s[0][l] += next;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (y >= 2 && y < rows - 4) {
        s[1][l] += in[y];
        if (l < 2) s[1][256 + l] = in[y + 1]; else if (l < 4) s[0][256 + l] = 3;
    } else {
        s[1][l] += in[y + 2];
        if (l < 2) s[1][256 + l] = in[y + 3]; else if (l < 4) s[0][256 + l] = 4;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 128) {
        int x = (get_group_id(0) * get_local_size(0) + l * 2) / 2;
        if (x < columns) {
            int row = y, end = min(rows, y + 2);
            for (; row < end; row++) v[row * 512 + x] += s[row - y][2 * l] + s[row - y][2 * l + 1];
        }
    }
}
