// The work-item functions as they would answer in the uncut launch. The rewriter passes `group`, `groups` and `offset`
// down from the kernel, which is dispatched without an offset and with the user's own local size.

leash_inline size_t leash_pick(ulong4 values, uint d)
{
    return d == 0 ? values.x : d == 1 ? values.y : values.z;
}

leash_inline size_t leash_get_group_id(ulong4 group, ulong4 groups, ulong4 offset, uint d)
{
    return d < 3 ? leash_pick(group, d) : get_group_id(d);
}

leash_inline size_t leash_get_num_groups(ulong4 group, ulong4 groups, ulong4 offset, uint d)
{
    return d < 3 ? leash_pick(groups, d) : get_num_groups(d);
}

leash_inline size_t leash_get_global_offset(ulong4 group, ulong4 groups, ulong4 offset, uint d)
{
    return d < 3 ? leash_pick(offset, d) : get_global_offset(d);
}

leash_inline size_t leash_get_global_size(ulong4 group, ulong4 groups, ulong4 offset, uint d)
{
    return d < 3 ? leash_pick(groups, d) * get_local_size(d) : get_global_size(d);
}

leash_inline size_t leash_get_global_id(ulong4 group, ulong4 groups, ulong4 offset, uint d)
{
    return d < 3 ? leash_pick(group, d) * get_local_size(d) + get_local_id(d) + leash_pick(offset, d) : get_global_id(d);
}

leash_inline size_t leash_get_global_linear_id(ulong4 group, ulong4 groups, ulong4 offset)
{
    size_t x = group.x * get_local_size(0) + get_local_id(0);
    size_t y = group.y * get_local_size(1) + get_local_id(1);
    size_t z = group.z * get_local_size(2) + get_local_id(2);
    return (z * groups.y * get_local_size(1) + y) * groups.x * get_local_size(0) + x;
}

leash_inline ulong4 leash_group_in_box(ulong4 first)
{
    return (ulong4)(first.x + get_group_id(0), first.y + get_group_id(1), first.z + get_group_id(2), 0);
}
