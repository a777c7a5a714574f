/* Spends its time in oneDNN's kernels. With INTERRUPT set, it ends as Ctrl-C would end it. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define SIDE 512

int dnnl_sgemm(char turn_a, char turn_b, int64_t m, int64_t n, int64_t k, float alpha,
               const float *a, int64_t a_stride, const float *b, int64_t b_stride, float beta,
               float *c, int64_t c_stride);

int main(void)
{
    static float a[SIDE * SIDE] = {2};
    static float product[SIDE * SIDE];
    for (int i = 0; i < 60; i++)
        dnnl_sgemm('N', 'N', SIDE, SIDE, SIDE, 1, a, SIDE, a, SIDE, 0, product, SIDE);
    printf("%g\n", (double)product[0]);
    fflush(stdout);
    return getenv("INTERRUPT") ? raise(SIGINT) : 0;
}
