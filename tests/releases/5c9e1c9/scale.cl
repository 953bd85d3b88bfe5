kernel void scale(global float* v, float by, int rounds)
{
    for (int i = 0; i < rounds; i++)
        v[get_global_id(0)] *= by;
}

kernel void copy(global const float* from, global float* to)
{
    to[get_global_id(0)] = from[get_global_id(0)];
    if (get_global_id(0) == 1)
        printf("copied %.0f\n", from[1]);
}
