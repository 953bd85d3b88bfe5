// Many brief groups with barriers: each sums the pull of as many neighbouring cells as the data gives it.
#define CELL 128

kernel void pull(global const float4 *points, global const uint *neighbours, global float4 *forces)
{
    local float4 others[CELL];
    uint cell = get_group_id(0), own = get_local_id(0);
    float4 here = points[get_global_id(0)], force = 0.0f;
    for (uint k = 0; k < neighbours[cell]; k++) {
        others[own] = points[(cell + k * 71) % get_num_groups(0) * CELL + own];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint j = 0; j < CELL; j++) {
            float4 apart = others[j] - here;
            force += apart * exp(-dot(apart, apart));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    forces[get_global_id(0)] = force;
}
