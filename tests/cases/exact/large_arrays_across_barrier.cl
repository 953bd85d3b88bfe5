// Trap: a group's private arrays take 5 MB. PoCL keeps them on a stack of 8 MB, which has no room for a second copy.
kernel void large_arrays_across_barrier(global int *out, int n)
{
    local int t[256];
    int l = get_local_id(0), h = l, outer[3000] = {l, 7};
    for (int i = 1; i < n; i++) outer[i * 700] = h + i;
    t[l] = h;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l % 3) {
        int inner[2000];
        for (int i = 0; i < n; i++) inner[i * 400] = t[(l + i) % 256];
        for (int i = 0; i < n; i++) h += outer[(i + l) % n * 700] * inner[(i + h) % n * 400];
    }
    out[l] = h + outer[h & 1];
}
