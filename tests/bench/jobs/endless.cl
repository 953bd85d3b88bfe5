// Ends only if the hash happens to reach a number that it cannot: every value is odd.
kernel void endless(global uint *v)
{
    uint h = get_global_id(0) * 2 + 1;
    while (h != v[0])
        h = (h ^ h >> 15) * 2654435761u | 1;
    v[1] = h;
}
