/* Has Mesa's llvmpipe compile shaders and run them. */
#include <GL/osmesa.h>
#include <stddef.h>

enum {
    SIDE = 512
};

int main(void)
{
    static GLubyte pixels[SIDE * SIDE * 4];
    OSMesaContext context = OSMesaCreateContext(OSMESA_RGBA, NULL);
    if (!context || !OSMesaMakeCurrent(context, pixels, GL_UNSIGNED_BYTE, SIDE, SIDE))
        return 1;
    glEnable(GL_BLEND);
    glEnable(GL_FOG);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    for (int i = 0; i < 400; i++) {
        glBegin(GL_TRIANGLES);
        for (int corner = 0; corner < 3; corner++) {
            glColor4f((float)corner / 2, 0.5f, (float)i / 400, 0.5f);
            glVertex2f(corner == 1 ? 1 : -1, corner == 2 ? 1 : -1);
        }
        glEnd();
        glFinish();
    }
    OSMesaDestroyContext(context);
    return 0;
}
