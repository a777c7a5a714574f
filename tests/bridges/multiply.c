/* Has oneDNN generate its kernels for a matrix product, and run them. */
#include <oneapi/dnnl/dnnl.h>

enum {
    SIDE = 512
};

int main(void)
{
    static float a[SIDE * SIDE], b[SIDE * SIDE], product[SIDE * SIDE];
    for (int i = 0; i < 80; i++)
        if (dnnl_sgemm('N', 'N', SIDE, SIDE, SIDE, 1, a, SIDE, b, SIDE, 0, product, SIDE))
            return 1;
    return 0;
}
