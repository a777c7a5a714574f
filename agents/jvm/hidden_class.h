/* Names for hidden classes, such as those of lambdas, that are the same in every JVM. */
#ifndef AGENTS_JVM_HIDDEN_CLASS_H
#define AGENTS_JVM_HIDDEN_CLASS_H

#include <jvmti.h>

/*
 * Returns the class's name with dots, such as "java.util.List", for the caller to free. A hidden
 * class has in brackets what tells it from others: the method that a lambda calls, or else a hash
 * of its code. NULL if there is no memory.
 */
char *lasting_class_name(jvmtiEnv *jvmti, jclass class, const char *signature);

#endif
