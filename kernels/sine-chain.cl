// The kernel that freezes desktops: every work-item is one long loop, so cutting the range cannot shorten it.
kernel void chain(global float *v, uint rounds)
{
    size_t id = get_global_id(0);
    for (uint i = 0; i < rounds; i++)
        v[id] = sin(v[id]);
}
