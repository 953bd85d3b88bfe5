// Trap: a switch that covers every value leaves a dead end, and PoCL 3.1 misplaces the barriers that a twin adds after it.
kernel void full_switch_after_barrier(global int *out, global const int *in, int n)
{
    local int t[16];
    int l = get_local_id(0), g = get_global_id(0), h = in[l] + get_group_id(0);
    t[l] = h;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < n + l; i++) h += t[i % get_local_size(0)];
    switch (h & 3) {
    case 0: out[g] += 3; break;
    case 1: h *= in[h & 255]; break;
    case 2: h = in[h & 127] / 3; break;
    case 3: h ^= in[l + 9]; break;
    }
    if (h & 4) h += in[h & 63];
    else out[g]++;
    out[g] += h;
}
