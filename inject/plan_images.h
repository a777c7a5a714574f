/* The second half of a plan: the image that each function goes into. */
#ifndef INJECT_PLAN_IMAGES_H
#define INJECT_PLAN_IMAGES_H

#include "inject/plan.h"

void plan_images(struct plan *plan, const struct timeline *timeline, enum image_layout layout);

#endif
