#define GROUP 256

// Every work-item gets the sum of its group's values.
ulong group_sum(local ulong *sums, ulong mine)
{
    uint l = get_local_id(0);
    sums[l] = mine;
    for (uint stride = GROUP / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < stride)
            sums[l] += sums[l + stride];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return sums[0];
}

// Work-items loop on their own before they meet at a barrier.
kernel void sum_parts(global const uint *values, global ulong *parts, uint n)
{
    local ulong sums[GROUP];
    ulong mine = 0;
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        mine += values[i];

    ulong part = group_sum(sums, mine);
    if (get_local_id(0) == 0)
        parts[get_group_id(0)] = part;
}

kernel void sum_total(global const ulong *parts, global ulong *total, uint groups)
{
    local ulong sums[GROUP];
    ulong mine = 0;
    for (uint i = get_local_id(0); i < groups; i += GROUP)
        mine += parts[i];

    ulong all = group_sum(sums, mine);
    if (get_local_id(0) == 0)
        *total = all;
}
